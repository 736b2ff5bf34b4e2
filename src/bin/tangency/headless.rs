//! Keeps Mesa quiet on a machine with no desktop session.

use std::env;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

const RUNTIME_DIR: &str = "XDG_RUNTIME_DIR";

/// Mesa looks for a Wayland display while it lists the adapters, and prints errors if the variable is unset.
/// Setting one in a running process is unsafe, so the command replaces itself with a copy that has it.
pub fn quieten_mesa() {
    let mut arguments = env::args_os();
    let (None, Ok(program), Some(name)) = (env::var_os(RUNTIME_DIR), env::current_exe(), arguments.next())
    else {
        return;
    };
    // Under a loader or an emulator, the running program is another one.
    if program.file_name() == Path::new(&name).file_name() {
        // No socket can lie under this path. If the call fails, the errors are only printed.
        let _ = Command::new(program).arg0(name).args(arguments).env(RUNTIME_DIR, "/dev/null").exec();
    }
}
