fn main() {
    // The loader unloads layers with each instance, but our threads and exit handlers last as long as the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // Programs look for a frame debugger under this name, so the layer is also preloaded.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librenderdoc.so");
    // A program may have a variable with the name of one of our functions.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-Bsymbolic");
}
