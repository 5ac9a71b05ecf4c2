//! The private back ends of the npm package. JavaScript packs a call into one [`frame`], N-API or WebAssembly carries
//! it over in one crossing, and [`calls`] answers it.

mod calls;
mod frame;
#[cfg(target_family = "wasm")]
mod lent;
#[cfg(not(target_family = "wasm"))]
pub mod native;
mod reply;
#[cfg(target_family = "wasm")]
mod wasm;
