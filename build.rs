//! Sets `cfg(optimized)`, under which the SIMD code is inlined by force. Without optimisation, a function keeps a stack slot
//! for every local of all that is inlined into it, which comes to more than a thread's stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
