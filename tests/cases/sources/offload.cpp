#include <omp.h>
#include <stdio.h>

int main()
{
    int sum = 0;
    int on_device = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(tofrom : sum, on_device)
    for (int i = 0; i < 1000; i++) {
        sum += i;
        if (i == 0)
            on_device = !omp_is_initial_device();
    }
    printf("%d on the %s\n", sum, on_device ? "device" : "host");
}
