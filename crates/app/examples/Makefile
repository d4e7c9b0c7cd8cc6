# make -C crates/app/examples OUT=/abs/dir
#
# Builds the scene, and the C, C++ and C# examples, into OUT. Run any example with OUT on LD_LIBRARY_PATH.
# Debian packages: gcc g++ make glslang-tools libvulkan-dev libxcb1-dev mono-mcs mono-runtime

ifeq ($(filter /%,$(OUT)),)
$(error set OUT to an absolute path)
endif

KIT = ../../../tests/programs
C_EXAMPLE = one_submit.c ../include/framelens.h scene/scene.h $(OUT)/libscene.so
BUILD_C = -O2 -Wall -Wextra -Wpedantic -Werror -I../include $< -o $@ -L$(OUT) -lscene -ldl
BUILD_CS = mcs -warnaserror -out:$@ $(filter %.cs,$^)

.PHONY: all
.DELETE_ON_ERROR:
all: $(OUT)/one_submit_c $(OUT)/one_submit_cpp $(OUT)/OneSubmit.exe

$(OUT)/libscene.so: scene/scene.c scene/scene.h $(KIT)/vkkit.h $(OUT)/scene.vert.h $(OUT)/scene.frag.h
	$(CC) -O2 -Wall -Werror -Wno-unused-function -shared -fPIC -I$(KIT) -I$(OUT) $< -o $@ -Wl,--as-needed -lvulkan -lxcb

$(OUT)/scene.%.h: scene/scene.%
	mkdir -p $(OUT)
	glslangValidator --quiet -V --vn scene_$* -o $@ $<

$(OUT)/one_submit_c: $(C_EXAMPLE)
	$(CC) -std=c99 $(BUILD_C)

$(OUT)/one_submit_cpp: $(C_EXAMPLE)
	$(CXX) -x c++ -std=c++11 $(BUILD_C)

$(OUT)/OneSubmit.exe: OneSubmit.cs ../unity/Framelens.cs $(OUT)/libscene.so
	$(BUILD_CS)

# For the tests: the branches that other systems compile.
$(OUT)/elsewhere_c: $(C_EXAMPLE)
	$(CC) -std=c99 -U__linux__ $(BUILD_C)

$(OUT)/Elsewhere.exe: OneSubmit.cs ../unity/Framelens.cs $(OUT)/libscene.so
	$(BUILD_CS) -define:UNITY_5_3_OR_NEWER -define:UNITY_STANDALONE_WIN
