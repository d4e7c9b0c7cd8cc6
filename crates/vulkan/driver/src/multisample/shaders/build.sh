#!/bin/sh
# Rebuilds the .spv files, which are committed so that installing needs no shader compiler. Needs glslang-tools.
set -eu
cd "$(dirname "$0")"

compile() { glslangValidator --quiet --target-env vulkan1.0 -g0 -o "$@"; }

for kind in float uint sint; do
    compile "save_$kind.spv" "-DKIND_$kind" save.comp
    compile "restore_$kind.spv" "-DKIND_$kind" restore_colour.frag
done
compile save_lavapipe_depth.spv -DKIND_float -DLAVAPIPE_DEPTH save.comp
compile restore_depth.spv restore_depth.frag
compile restore_stencil.spv restore_stencil.frag
compile whole_target.spv whole_target.vert
