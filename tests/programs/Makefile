# make -C tests/programs OUT=/abs/dir [VULKAN_INCLUDE=/dir]
#
# Builds the test programs into OUT and the fake_hardware layer into OUT/layers. The programs of modern/ need Vulkan 1.4
# headers and are built only when VULKAN_INCLUDE names a folder that holds vulkan/ and vk_video/. Those of gl/ get the
# prefix gl_, and the target `gl` builds only them.
#
# Debian packages to build: gcc make glslang-tools libvulkan-dev libxcb1-dev libx11-dev libwayland-dev libglvnd-dev
# To run: mesa-vulkan-drivers vulkan-validationlayers libegl-mesa0 libglx-mesa0 libgl1-mesa-dri, and for windows xvfb and weston

ifeq ($(filter /%,$(OUT)),)
$(error set OUT to an absolute path)
endif

CC = gcc
CFLAGS = -O2 -g
GENERATED = $(OUT)/generated
# vkkit.h defines plain static functions, and no program calls them all.
COMPILE = $(CC) $(CFLAGS) -Wall -Werror -Wno-unused-function -pthread -I. -I$(GENERATED) -MMD -MP -MF $(GENERATED)/$(@F).d
LIBRARIES = -Wl,--as-needed -lvulkan -lxcb -ldl

SHADER_SOURCES = $(wildcard *.vert *.frag) $(filter-out %.glsl,$(wildcard shaders/*))
SHADERS = $(patsubst %,$(GENERATED)/%.h,$(notdir $(SHADER_SOURCES)))
PROGRAMS = $(patsubst %.c,$(OUT)/%,$(wildcard *.c))
MODERN_PROGRAMS = $(if $(VULKAN_INCLUDE),$(patsubst modern/%.c,$(OUT)/%,$(wildcard modern/*.c)))
LAYER = $(OUT)/layers/libVkLayer_framelens_fake_hardware.so
LAYER_MANIFEST = $(OUT)/layers/fake_hardware.json
GL_PROGRAMS = $(patsubst gl/%.c,$(OUT)/gl_%,$(wildcard gl/*.c))
GL_PLUG_IN = $(OUT)/plug-ins/libgl_plug_in.so
STEADY_CLOCK = $(OUT)/layers/libsteady_clock.so
GL_DRIVER = $(OUT)/layers/libEGL_other_driver.so

.PHONY: all gl
.DELETE_ON_ERROR:
all: $(PROGRAMS) $(MODERN_PROGRAMS) $(LAYER) $(LAYER_MANIFEST) gl
gl: $(GL_PROGRAMS) $(GL_PLUG_IN) $(GL_DRIVER) $(STEADY_CLOCK)

$(GL_PROGRAMS): $(OUT)/gl_%: gl/%.c | $(GENERATED)
	$(COMPILE) $< -o $@ -Wl,--as-needed $(GL_LIBRARIES) -ldl

GL_LIBRARIES = -lEGL -lOpenGL
$(OUT)/gl_es: GL_LIBRARIES = -lEGL -lGLESv2
$(OUT)/gl_window: GL_LIBRARIES = -lEGL -lGL -lX11 -lwayland-client -lwayland-egl
$(OUT)/gl_old_state: GL_LIBRARIES = -lEGL -lGL
$(OUT)/gl_old_window: GL_LIBRARIES = -lGL -lX11
$(OUT)/gl_asks: GL_LIBRARIES += -lvulkan
$(OUT)/gl_loading: GL_LIBRARIES = -Wl,--enable-new-dtags,-rpath,'$$ORIGIN/plug-ins'

$(GL_PLUG_IN): gl/loading.c | $(GENERATED) $(OUT)/plug-ins
	$(COMPILE) -DPLUG_IN -shared -fPIC $< -o $@ -lEGL -lOpenGL

$(GL_DRIVER): gl/other_driver/vendor.c
$(STEADY_CLOCK): gl/steady_clock/clock.c
$(GL_DRIVER) $(STEADY_CLOCK): | $(GENERATED) $(OUT)/layers
	$(COMPILE) -shared -fPIC $(filter %.c,$^) -o $@ -ldl

$(PROGRAMS): $(OUT)/%: %.c | $(SHADERS)
	$(COMPILE) $< -o $@ $(LIBRARIES)

$(OUT)/swapchain: LIBRARIES += -lX11 -lwayland-client

$(MODERN_PROGRAMS): $(OUT)/%: modern/%.c | $(SHADERS) $(GENERATED)/modern
	$(COMPILE) -I$(GENERATED)/modern $< -o $@ $(LIBRARIES)

# Only these two folders are taken, since VULKAN_INCLUDE may hold other libraries' headers too.
$(GENERATED)/modern: | $(GENERATED)
	test -d $(VULKAN_INCLUDE)/vulkan
	mkdir $@
	ln -s $(abspath $(VULKAN_INCLUDE))/vulkan $(abspath $(VULKAN_INCLUDE))/vk_video $@

$(LAYER): $(wildcard fake_hardware/*.[ch]) | $(OUT)/layers
	$(CC) $(CFLAGS) -Wall -Werror -pthread -shared -fPIC -fvisibility=hidden $(filter %.c,$^) -o $@

$(LAYER_MANIFEST): fake_hardware/fake_hardware.json | $(OUT)/layers
	cp $< $@

VPATH = shaders
$(SHADERS): $(GENERATED)/%.h: % $(wildcard shaders/*.glsl) | $(GENERATED)
	glslangValidator --quiet --target-env vulkan1.2 $(SHADER_FLAGS) --vn $(subst .,_,$*) -o $@ $<

$(GENERATED)/shader_inputs.frag.h: SHADER_FLAGS = -g

$(GENERATED) $(OUT)/layers $(OUT)/plug-ins:
	mkdir -p $@

-include $(wildcard $(GENERATED)/*.d)
