# `make installcheck` builds and runs these, as a user would.
nobase_dist_doc_DATA = examples/app.c examples/driver.c examples/job.c examples/saxpy.cl \
	examples/three-call.c
