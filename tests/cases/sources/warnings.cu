// Host code that gcc and clang judge differently under the same flags.
struct Tagged;
class Tagged {
    int unused_field = 0;
};
struct Pair {
    int values[2];
};
static const int unused_constant = 1;

__global__ void kernel(float *p)
{
    int unused;
    const int index = blockIdx.x * blockDim.x + threadIdx.x;
#pragma nv_diag_suppress 177
    p[index] = 0;
}

unsigned signs(int x) { return x; }
int narrows(long x) { return x; }
float rounds(double x) { return x; }
int ignores(int parameter) { return 0; }
int *aligns(char *p) { return (int *)p; }
Pair elides() { return {1, 2}; }
int captures(int x) { return [x] { return 1; }(); }
int shadows(int x) { { int x = 1; return x; } }
int assigns(int x) { if (x = 1) return 2; return x; }
int forgets(int x) { if (x) return 1; }
