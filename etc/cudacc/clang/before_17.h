/* The functions of sm_80 and sm_90, for a clang that predates them. */
#pragma clang system_header

#if __CUDACC_FROM_SM(80)
#define __CUDACC_REDUCTION(name, Type, type)                                                       \
    __CUDACC_SUPPLY Type __reduce_##name##_sync(unsigned __mask, Type __value)                     \
    {                                                                                              \
        asm volatile("redux.sync." #name "." type " %0, %0, %1;" : "+r"(__value) : "r"(__mask));   \
        return __value;                                                                            \
    }
__CUDACC_REDUCTION(add, unsigned, "u32")
__CUDACC_REDUCTION(min, unsigned, "u32")
__CUDACC_REDUCTION(max, unsigned, "u32")
__CUDACC_REDUCTION(min, int, "s32")
__CUDACC_REDUCTION(max, int, "s32")
__CUDACC_REDUCTION(and, unsigned, "b32")
__CUDACC_REDUCTION(or, unsigned, "b32")
__CUDACC_REDUCTION(xor, unsigned, "b32")

/* As in later releases, the hint is not passed on. */
__CUDACC_SUPPLY void *__nv_associate_access_property(const void *__p, unsigned long long)
{
    return (void *)__p;
}

#define __CUDACC_ASYNC_COPY(size)                                                                  \
    __CUDACC_SUPPLY void __nv_memcpy_async_shared_global_##size(void *__to, const void *__from,    \
                                                                unsigned __count)                  \
    {                                                                                              \
        asm volatile("cp.async.ca.shared.global [%0], [%1], " #size                                \
                     ", %2;" ::"l"(__cvta_generic_to_shared(__to)),                                \
                     "l"(__cvta_generic_to_global(__from)), "r"(__count)                           \
                     : "memory");                                                                  \
    }
__CUDACC_ASYNC_COPY(4)
__CUDACC_ASYNC_COPY(8)
__CUDACC_ASYNC_COPY(16)
#endif

#if __CUDACC_FROM_SM(90)
__CUDACC_SUPPLY unsigned __isCtaShared(const void *__p)
{
    return __isShared(__p);
}

#define __CUDACC_QUESTION(declaration, instructions, ...)                                          \
    __CUDACC_SUPPLY unsigned declaration                                                           \
    {                                                                                              \
        unsigned __answer;                                                                         \
        asm(instructions : "=r"(__answer) : __VA_ARGS__);                                          \
        return __answer;                                                                           \
    }
__CUDACC_QUESTION(__isClusterShared(const void *__p),
                  "{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }",
                  "l"(__p))
__CUDACC_QUESTION(__cluster_query_shared_rank(const void *__p), "getctarank.u64 %0, %1;", "l"(__p))
__CUDACC_QUESTION(__clusterDimIsSpecified(),
                  "{ .reg .pred p; mov.pred p, %%is_explicit_cluster; selp.u32 %0, 1, 0, p; }", )
__CUDACC_QUESTION(__clusterRelativeBlockRank(), "mov.u32 %0, %%cluster_ctarank;", )
__CUDACC_QUESTION(__clusterSizeInBlocks(), "mov.u32 %0, %%cluster_nctarank;", )

__CUDACC_SUPPLY void *__cluster_map_shared_rank(const void *__p, unsigned __rank)
{
    void *__mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(__mapped) : "l"(__p), "r"(__rank));
    return __mapped;
}

__CUDACC_SUPPLY uint2 __cluster_map_shared_multicast(const void *__p, unsigned __blocks)
{
    return make_uint2((unsigned)__cvta_generic_to_shared(__p), __blocks);
}

#define __CUDACC_DIMENSIONS(name, registers)                                                       \
    __CUDACC_SUPPLY dim3 name()                                                                    \
    {                                                                                              \
        dim3 __size;                                                                               \
        asm("mov.u32 %0, %%" registers ".x; mov.u32 %1, %%" registers                              \
            ".y; mov.u32 %2, %%" registers ".z;"                                                   \
            : "=r"(__size.x), "=r"(__size.y), "=r"(__size.z));                                     \
        return __size;                                                                             \
    }
__CUDACC_DIMENSIONS(__clusterDim, "cluster_nctaid")
__CUDACC_DIMENSIONS(__clusterRelativeBlockIdx, "cluster_ctaid")
__CUDACC_DIMENSIONS(__clusterGridDimInClusters, "nclusterid")
__CUDACC_DIMENSIONS(__clusterIdx, "clusterid")

#define __CUDACC_BARRIER(name, instruction)                                                        \
    __CUDACC_SUPPLY void name()                                                                    \
    {                                                                                              \
        asm volatile(instruction ::: "memory");                                                    \
    }
__CUDACC_BARRIER(__cluster_barrier_arrive, "barrier.cluster.arrive;")
__CUDACC_BARRIER(__cluster_barrier_arrive_relaxed, "barrier.cluster.arrive.relaxed;")
__CUDACC_BARRIER(__cluster_barrier_wait, "barrier.cluster.wait;")
__CUDACC_BARRIER(__threadfence_cluster, "fence.sc.cluster;")
#endif
