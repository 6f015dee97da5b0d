//! Linux audit, with the records of one system call joined into one line, and names in place of user ids.

use super::Sensors;
use crate::simulate::incident::simulator::activity::{
    Connection, FileOperation, Logon, LogonAttempt, LogonKind, NO_SESSION, Process,
};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

/// Stands for the working directory, as the first argument of a call that takes a path.
const AT_FDCWD: &str = "ffffff9c";

impl Sensors<'_> {
    fn auditd(&self, kind: &str) -> Line {
        let mut line = Line::new(Table::Auditd, self.clock(&self.host.name));
        // The kernel counts its records, most of which no rule sends on.
        let serial = (self.now - self.world.local_time(self.world.calendar.history.start, -3)).abs() / 20;
        put!(line, "node": self.host.name, "type": kind, "serial": serial);
        line
    }

    fn syscall(&self, call: &str, key: &str, exit: i64, items: i64, process: &Process) -> Line {
        let (mut line, logon, parent) = (self.auditd("SYSCALL"), &process.logon, process.parent.as_deref());
        let (user, name) = (&process.account, process.name());
        put!(
            line, "arch": "c000003e", "syscall": call, "success": "yes", "exit": exit, "items": items,
            "ppid": parent.map_or(0, |parent| parent.pid), "pid": process.pid,
            "auid": if logon.id == NO_SESSION { "unset" } else { &logon.account }, "uid": user, "gid": user, "euid": user,
            "suid": user, "fsuid": user, "egid": user, "sgid": user, "fsgid": user,
            "tty": if logon.has_desktop() { "pts0" } else { "(none)" }, "ses": logon.id,
            "comm": name[..name.floor_char_boundary(15)], "exe": process.image,
            "parent_exe": parent.map_or("", |parent| &parent.image), "proctitle": process.command, "key": key,
            "cwd": process.folder,
        );
        line
    }

    fn pointer(&mut self) -> String {
        format!("{:x}", 0x5500_0000_0000 + (self.surface.bits() >> 27 << 4))
    }

    fn put_path(&self, line: &mut Line, path: &str, kind: &str, mode: &str, account: &str) {
        let is_the_system_s = ["/usr/", "/etc/", "/bin/"].iter().any(|folder| path.starts_with(folder));
        let owner = if is_the_system_s { "root" } else { account };
        put!(
            line, "item": 0, "name": path, "inode": 1000 + self.world.mark(&self.host.name, path) as u32 % 90_000,
            "dev": "08:01", "mode": mode, "ouid": owner, "ogid": owner, "rdev": "00:00", "nametype": kind, "cap_fp": "0",
            "cap_fi": "0", "cap_fe": 0, "cap_fver": 0, "cap_frootid": 0,
        );
    }

    /// `a0` and what follows are the program's arguments here, as in the record EXECVE.
    pub(super) fn auditd_execve(&mut self, process: &Process) {
        let mut line = self.syscall("execve", "exec", 0, 2, process);
        let words = shlex::split(&process.command).unwrap_or_else(|| vec![process.command.clone()]);
        put!(
            line, "argc": words.len(), "a0": words.first(), "a1": words.get(1), "a2": words.get(2), "a3": words.get(3),
            "a4": words.get(4), "a5": words.get(5),
            "parent_proctitle": process.parent.as_ref().map_or("", |parent| &parent.command),
        );
        self.put_path(&mut line, &process.image, "NORMAL", "0100755", &process.account);
        self.log(self.part, line);
    }

    pub(super) fn auditd_file(&mut self, process: &Process, operation: FileOperation, path: &str) {
        let (call, kind, exit, items, flags, mode) = match operation {
            FileOperation::Create => ("openat", "CREATE", 3, 2, "241", "1b6"),
            FileOperation::Modify => ("openat", "NORMAL", 3, 1, "441", "1b6"),
            FileOperation::Read => ("openat", "NORMAL", 3, 1, "0", "0"),
            FileOperation::Delete => ("unlinkat", "DELETE", 0, 2, "0", "0"),
        };
        let mut line = self.syscall(call, &format!("file_{}", operation.word()), exit, items, process);
        put!(line, "a0": AT_FDCWD, "a1": self.pointer(), "a2": flags, "a3": mode);
        self.put_path(&mut line, path, kind, "0100644", &process.account);
        self.log(self.part, line);
    }

    pub(super) fn auditd_connect(&mut self, process: &Process, connection: &Connection<'_>) {
        let mut line = self.syscall("connect", "network", 0, 0, process);
        put!(
            line, "a0": "3", "a1": self.pointer(), "a2": "10", "a3": "0", "saddr_fam": "inet", "laddr": connection.server,
            "lport": connection.port,
        );
        self.log(connection.on_host, line);
    }

    fn session_line(&self, kind: &str, operation: &str, logon: &Logon, client: Option<&str>, failed: bool) -> Line {
        let (mut line, address) = (self.auditd(kind), client.unwrap_or("?"));
        let (program, terminal) = match logon.kind {
            LogonKind::Batch | LogonKind::Service => ("/usr/sbin/cron", "cron"),
            _ if failed || logon.kind == LogonKind::Network => ("/usr/sbin/sshd", "sshd"),
            _ => ("/usr/sbin/sshd", "/dev/pts/0"),
        };
        put!(
            line, "pid": self.standing.identify(logon.started, 0, 0).1, "uid": "root",
            "auid": if failed { "unset" } else { &logon.account }, "ses": if failed { NO_SESSION } else { logon.id },
            "op": operation, "acct": logon.account, "exe": program, "hostname": address, "addr": address,
            "terminal": terminal, "res": if failed { "failed" } else { "success" },
        );
        line
    }

    pub(super) fn auditd_login(&mut self, attempt: &LogonAttempt<'_>) {
        let is_timed = matches!(attempt.logon.kind, LogonKind::Batch | LogonKind::Service);
        let (kind, operation) = if is_timed { ("USER_START", "PAM:session_open") } else { ("USER_LOGIN", "login") };
        let client = attempt.client.map(|(address, _)| address);
        self.log(self.part, self.session_line(kind, operation, attempt.logon, client, attempt.failure.is_some()));
    }

    pub(super) fn auditd_logout(&mut self, logon: &Logon) {
        self.log(self.part, self.session_line("USER_END", "PAM:session_close", logon, None, false));
    }
}
