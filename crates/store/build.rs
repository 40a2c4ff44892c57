fn main() {
    // The migrations are built in, and the macro cannot tell cargo of a new one.
    println!("cargo::rerun-if-changed=migrations");
}
