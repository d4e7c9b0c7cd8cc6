fn main() {
    // The loader unloads layers with each instance, but our threads and exit handlers last as long as the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // Programs look for a frame debugger under this name, so the layer is also preloaded.
    let is_android = std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "android");
    let name = if is_android { "libVkLayer_GLES_RenderDoc.so" } else { "librenderdoc.so" };
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{name}");
    // A program may have a variable with the name of one of our functions.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
}
