nobase_dist_pkgdata_DATA += firmware/bench.cl firmware/firmware.cl firmware/vadd.cl
