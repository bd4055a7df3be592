// Products and a norm with ViennaCL. Exits with 1 for wrong data, and 2 after an error.
#define CL_TARGET_OPENCL_VERSION 120
#define VIENNACL_WITH_OPENCL
#include <viennacl/linalg/inner_prod.hpp>
#include <viennacl/linalg/norm_1.hpp>
#include <viennacl/vector.hpp>

#include <vector>

int main()
try {
	std::vector<float> twos(1000, 2);
	viennacl::vector<float> x(twos.size());

	viennacl::copy(twos, x);

	viennacl::vector<float> y = x + 0.5F * x;
	float product = viennacl::linalg::inner_prod(x, y), norm = viennacl::linalg::norm_1(y);

	return product != 6000 || norm != 3000;
} catch (const std::exception &) {
	return 2;
}
