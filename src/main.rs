//! The `portfolio` command.

mod cli;

fn main() -> ! {
    cli::main()
}
