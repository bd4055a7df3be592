// Threads that take turns by other means than pthread's, to launch one kernel and count.
// usage: waits MEANS [unguarded]. Without its guard, a thread can undo another's count.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <future>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_LIBRARIES
#include <glib.h>
#include <tbb/global_control.h>
#include <tbb/spin_mutex.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>
#endif

static cl_command_queue queue;
static cl_kernel kernel;
static bool is_guarded;
static int count;

static void launch_and_count()
{
	int seen = count;

	if (clEnqueueTask(queue, kernel, 0, nullptr, nullptr) || clFinish(queue))
		exit(2);
	count = seen + 1;
}

template <class Lock, class Unlock> static void guarded(Lock lock, Unlock unlock)
{
	if (is_guarded)
		lock();
	launch_and_count();
	if (is_guarded)
		unlock();
}

static void with_futures()
{
	std::promise<void> first;
	std::future<void> second = std::async(std::launch::async, [done = first.get_future()] {
		guarded([&] {
			while (done.wait_for(std::chrono::hours(1)) != std::future_status::ready)
				continue;
		}, [] {});
	});

	launch_and_count();
	first.set_value();
	second.get();
}

static void with_pipe()
{
	int ends[2];
	char token = 0;

	if (pipe(ends))
		exit(2);

	std::thread second([&] {
		struct pollfd readable = {ends[0], POLLIN, 0};

		guarded([&] {
			if (poll(&readable, 1, -1) != 1 || read(ends[0], &token, 1) != 1)
				exit(2);
		}, [] {});
	});

	launch_and_count();
	if (write(ends[1], "", 1) != 1)
		exit(2);
	second.join();
}

static void with_openmp()
{
#pragma omp parallel num_threads(2)
	if (is_guarded) {
#pragma omp critical
		launch_and_count();
	} else {
		launch_and_count();
	}
}

#ifdef WITH_LIBRARIES
static void with_tbb()
{
	tbb::global_control two(tbb::global_control::max_allowed_parallelism, 2);
	tbb::task_arena arena(2);
	tbb::spin_mutex mutex;

	arena.execute([&] {
		tbb::task_group group;

		for (int i = 0; i < 2; i++)
			group.run([&] { guarded([&] { mutex.lock(); }, [&] { mutex.unlock(); }); });
		group.wait();
	});
}

static void with_glib()
{
	static GMutex mutex;
	GFunc job = [](void *, void *) {
		guarded([] { g_mutex_lock(&mutex); }, [] { g_mutex_unlock(&mutex); });
	};
	GThreadPool *pool = g_thread_pool_new(job, nullptr, 2, true, nullptr);

	for (int i = 0; i < 2; i++)
		g_thread_pool_push(pool, &mutex, nullptr);
	g_thread_pool_free(pool, false, true);
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)();
	} means[] = {
		{"futures", with_futures}, {"pipe", with_pipe}, {"openmp", with_openmp},
#ifdef WITH_LIBRARIES
		{"tbb", with_tbb},	   {"glib", with_glib},
#endif
	};
	const char *source = "kernel void nothing(void) {}";
	cl_platform_id platform;
	cl_device_id device;

	if (clGetPlatformIDs(1, &platform, nullptr) ||
	    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr))
		return 2;

	cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
	cl_program program =
		context ? clCreateProgramWithSource(context, 1, &source, nullptr, nullptr) : nullptr;

	if (!program || clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) ||
	    !(queue = clCreateCommandQueue(context, device, 0, nullptr)) ||
	    !(kernel = clCreateKernel(program, "nothing", nullptr)))
		exit(2);
	is_guarded = argc < 3;
	for (const auto &one : means)
		if (strcmp(one.name, argv[1]) == 0)
			one.run();
	clReleaseKernel(kernel);
	clReleaseCommandQueue(queue);
	clReleaseProgram(program);
	clReleaseContext(context);
	return count != 2;
}
