#include <spu_intrinsics.h>

/* y = a*x + y, four floats at a time. */
void saxpy(int n, float a, const vec_float4 *x, vec_float4 *y)
{
    vec_float4 va = spu_splats(a);
    for (int i = 0; i < n / 4; i++)
        y[i] = spu_madd(va, x[i], y[i]);
}
