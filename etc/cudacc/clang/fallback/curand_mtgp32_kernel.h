/* clang includes this header in every CUDA source. This one is found only when the toolkit has no
 * cuRAND, and then nothing in it is needed. */
