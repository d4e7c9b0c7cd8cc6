fn main() {
    // The loader unloads layers with each instance, but our threads and exit handlers last as long as the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
}
