/* cudacc builds this to learn whether a compiler works. */
__global__ void twice(float *p) { p[threadIdx.x] *= 2; }
int main() { twice<<<1, 1>>>(0); }
