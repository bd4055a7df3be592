/* A self-checking program around any three-call driver: two threads make a request each. */
#include <driver.h>

static CLObject *driver;

static void *request(void *weight)
{
	int w = *(int *)weight, input[] = {1, 2, 3}, output[3] = {0};
	int rc = run_driver(driver, 3, input, input, w, 1, output);

	return rc == 0 && output[2] == 9 * (w + 1) ? NULL : weight;
}

int main(void)
{
	int weights[] = {2, 5}, failures = 0;
	pthread_t threads[2];

	if (!(driver = init_driver()))
		return 1;
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, request, &weights[i]);
	for (int i = 0; i < 2; i++) {
		void *failed;

		pthread_join(threads[i], &failed);
		failures += failed != NULL;
	}
	return shutdown_driver(driver) != 0 || failures;
}
