//! The `portfolio` command.

fn main() -> ! {
    portfolio::cli::main()
}
