/* Before release 21, clang's __reduce_add_sync and its kin take the mask for the value and the
 * value for the mask. Cooperative groups and CUB call them. */
#define __nvvm_redux_sync_add(...) __nvvm_redux_sync_add(__value, __mask)
#define __nvvm_redux_sync_min(...) __nvvm_redux_sync_min(__value, __mask)
#define __nvvm_redux_sync_max(...) __nvvm_redux_sync_max(__value, __mask)
#define __nvvm_redux_sync_umin(...) __nvvm_redux_sync_umin(__value, __mask)
#define __nvvm_redux_sync_umax(...) __nvvm_redux_sync_umax(__value, __mask)
#define __nvvm_redux_sync_and(...) __nvvm_redux_sync_and(__value, __mask)
#define __nvvm_redux_sync_or(...) __nvvm_redux_sync_or(__value, __mask)
#define __nvvm_redux_sync_xor(...) __nvvm_redux_sync_xor(__value, __mask)

#include_next <__clang_cuda_intrinsics.h>

#undef __nvvm_redux_sync_add
#undef __nvvm_redux_sync_min
#undef __nvvm_redux_sync_max
#undef __nvvm_redux_sync_umin
#undef __nvvm_redux_sync_umax
#undef __nvvm_redux_sync_and
#undef __nvvm_redux_sync_or
#undef __nvvm_redux_sync_xor
