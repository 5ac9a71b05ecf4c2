fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // PHP without preloading opens and closes the library for each request. Unloading it would be slow, and would
        // leak the descriptions that it has read.
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhookseal.so.0,-z,nodelete"),
        Ok("macos") => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libhookseal.dylib"),
        // Every instance of the Go module's WebAssembly starts by clearing its stack, and nothing here recurses.
        Ok("unknown") => println!("cargo::rustc-cdylib-link-arg=-zstack-size=131072"),
        _ => {}
    }
}
