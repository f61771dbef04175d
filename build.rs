//! Rebuilds when a shipped definition or the page changes: `include_dir!` does not tell Cargo what it reads.

fn main() {
    println!("cargo::rerun-if-changed=puzzles");
    println!("cargo::rerun-if-changed=web/page");
}
