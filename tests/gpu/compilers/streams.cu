// Prints which stream a launch without one goes to. Only the per-thread stream is captured.
#include <cstdio>

__global__ void nothing()
{
}

int main()
{
    cudaGraph_t graph = 0;
    size_t nodes = 0;
    if (cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed) != cudaSuccess)
        return 1;
    nothing<<<1, 1>>>();
    if (cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaSuccess)
        cudaGraphGetNodes(graph, 0, &nodes);
    puts(nodes == 1 ? "per-thread" : "legacy");
}
