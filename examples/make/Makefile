# An ordinary Makefile, which knows nothing of cudacc. Use either of:
#   PATH=PREFIX/lib/cudacc/bin:$PATH make
#   make NVCC=cudacc
NVCC = nvcc
NVCCFLAGS = -O2 -arch=sm_80
OBJECTS = build/main.o build/fill.o build/saxpy.o build/arithmetic.o

build/saxpy: $(OBJECTS)
	$(NVCC) $(NVCCFLAGS) $^ -o $@

build/%.o: ../src/%.cu | build
	$(NVCC) $(NVCCFLAGS) -MMD -dc $< -o $@

build/%.o: ../src/%.cpp | build
	$(NVCC) $(NVCCFLAGS) -MMD -c $< -o $@

build:
	mkdir $@

clean:
	rm -rf build

.PHONY: clean
-include $(OBJECTS:.o=.d)
