void fft_run(void);

int main(void)
{
	fft_run(); /* CALLER */
	return 0;
}
