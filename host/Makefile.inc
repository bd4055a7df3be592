libhost_a_SOURCES += \
	host/run-order.c host/run-order.h \
	host/draw.c host/draw.h \
	host/workload-job.c host/workload-job.h \
	host/latency.c host/latency.h \
	host/host-threads.c host/host-threads.h \
	host/stimulus.c host/stimulus.h \
	host/traffic.c host/traffic.h \
	host/workload.c host/workload.h

# A workload is a line here and a line in workload.c.
libhost_a_SOURCES += \
	host/workloads/firmware.h host/workloads/firmware-model.c host/workloads/firmware-stimulus.c \
	host/workloads/life.h host/workloads/life-model.c host/workloads/life-stimulus.c \
	host/workloads/matmul.h host/workloads/matmul-model.c host/workloads/matmul-stimulus.c \
	host/workloads/vadd.h host/workloads/vadd-model.c host/workloads/vadd-stimulus.c
nobase_dist_pkgdata_DATA += firmware/life.cl firmware/matmul.cl
