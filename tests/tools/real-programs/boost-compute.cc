// Sorts, scans and sums with Boost.Compute. Exits with 1 for wrong data, and 2 after an error.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

namespace compute = boost::compute;

int main()
try {
	compute::device device = compute::system::default_device();
	compute::context context(device);
	compute::command_queue queue(context, device);
	std::vector<int> expected(3000), found(expected.size());

	std::generate(expected.begin(), expected.end(), [n = 0]() mutable { return ++n * 37 % 101; });

	compute::vector<int> values(expected.begin(), expected.end(), queue);
	int sum = 0;

	compute::sort(values.begin(), values.end(), queue);
	compute::reduce(values.begin(), values.end(), &sum, queue);
	compute::inclusive_scan(values.begin(), values.end(), values.begin(), queue);
	compute::copy(values.begin(), values.end(), found.begin(), queue);
	std::sort(expected.begin(), expected.end());
	std::partial_sum(expected.begin(), expected.end(), expected.begin());
	return found != expected || sum != expected.back();
} catch (const std::exception &) {
	return 2;
}
