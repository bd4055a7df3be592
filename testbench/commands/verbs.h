/* A verb takes the arguments after "clrig" and returns the exit status. */
#ifndef COMMANDS_VERBS_H
#define COMMANDS_VERBS_H

int verb_init(int argc, char **argv);
int verb_replay(int argc, char **argv);
int verb_record(int argc, char **argv);
int verb_show(int argc, char **argv);
int verb_stress(int argc, char **argv);
int verb_mutate(int argc, char **argv);
int verb_capture(int argc, char **argv);
int verb_monitor(int argc, char **argv);
int verb_verify(int argc, char **argv);
int verb_bench(int argc, char **argv);
int verb_report(int argc, char **argv);
int verb_devices(int argc, char **argv);
int verb_worker(int argc, char **argv);
int verb_file_model(int argc, char **argv);
int verb_bench_kernel(int argc, char **argv);
int verb_bench_subject(int argc, char **argv);

#endif
