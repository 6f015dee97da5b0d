//! The process between us and the program. It is there as long as any process of the program's is.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::wait::{WaitStatus, wait};
use nix::unistd::{Pid, close, getppid};
use walkdir::WalkDir;

use super::means::Confinement;
use super::{CANNOT_START, GRACE, Order, READY};

/// Long enough for a wrapper, such as `docker run`, to pass a signal on.
const GRACE_OF_ORPHAN: Duration = Duration::from_millis(300);

enum Event {
    /// No process of the program's is left, and this was its exit code.
    Ended(u8),
    /// It is to end within this time.
    Stop(Duration),
}

/// Reads an order of this length and carries it out. Gives the program's exit code.
pub(crate) fn serve(
    length: u64,
    input: impl AsFd,
    mut output: impl Write + Send + 'static,
    errors: impl AsFd + Send + 'static,
) -> u8 {
    let order = match read_order(length, input).and_then(|order| prepare(&order).map(|()| order)) {
        Ok(order) => order,
        Err(error) => return refuse(&mut output, &error),
    };
    let (parent, (events, due), (started, start)) = (order.parent, mpsc::channel(), mpsc::channel());
    thread::spawn(move || {
        let _ = started.send(launch(&order, &mut output).map_err(|error| refuse(&mut output, &error)));
        // A program may ask to end with the thread that started it.
        loop {
            thread::park();
        }
    });
    let program = match start.recv() {
        Ok(Ok(Some(program))) => program,
        Ok(Ok(None)) => return 0,
        Ok(Err(_)) | Err(_) => return 1,
    };
    // Only the program holds these now, so that it is seen to close them.
    let _ = (close(0), close(1));
    watch(&events, move || Event::Ended(reap(program)));
    watch(&events, || {
        let _ = stop_signals().wait();
        Event::Stop(GRACE)
    });
    watch(&events, move || {
        await_end_of(parent, errors);
        Event::Stop(GRACE_OF_ORPHAN)
    });
    match due.recv() {
        Ok(Event::Ended(code)) => code,
        Ok(Event::Stop(grace)) => stop(grace, &due),
        Err(_) => 1,
    }
}

/// With no buffer, since the rest of the input is the program's.
fn read_order(length: u64, input: impl AsFd) -> io::Result<Order> {
    let mut bytes = Vec::new();
    File::from(input.as_fd().try_clone_to_owned()?).take(length).read_to_end(&mut bytes)?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn refuse(output: &mut impl Write, error: &io::Error) -> u8 {
    let _ = writeln!(output, "{CANNOT_START}{error}");
    1
}

fn stop_signals() -> SigSet {
    [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT].into_iter().collect()
}

fn hidden(order: &Order) -> Vec<PathBuf> {
    order.hidden.iter().map(PathBuf::from).collect()
}

/// What must be done while the process has one thread.
fn prepare(order: &Order) -> io::Result<()> {
    stop_signals().thread_block()?;
    #[cfg(target_os = "linux")]
    {
        // An orphan comes to us, so no process can leave by a new session.
        nix::sys::prctl::set_child_subreaper(true)?;
        // Under another name, `killall -9 huntproof` leaves us to end the program.
        nix::sys::prctl::set_name(c"supervisor")?;
        close_inherited(&hidden(order))?;
        if order.confinement == Confinement::MountNamespace {
            super::mounts::cover(&hidden(order))?;
        }
        if order.confinement != Confinement::None {
            super::capabilities::give_up()?;
        }
    }
    // Only now, or it could be a folder that lies under a cover.
    std::env::set_current_dir(&order.folder)
}

/// A shell may have left a hidden file open, as in `--key /dev/fd/3 3<signer.key`.
#[cfg(target_os = "linux")]
fn close_inherited(hidden: &[PathBuf]) -> io::Result<()> {
    let Ok(descriptors) = std::fs::read_dir("/proc/self/fd") else { return Ok(()) };
    for entry in descriptors.flatten() {
        let is_hidden = entry.path().read_link().is_ok_and(|file| hidden.iter().any(|path| file.starts_with(path)));
        let number = entry.file_name().to_string_lossy().parse::<i32>().ok();
        number.filter(|_| is_hidden).map(close).transpose()?;
    }
    Ok(())
}

/// Gives the program's process, or none in a trial.
fn launch(order: &Order, output: &mut impl Write) -> io::Result<Option<Pid>> {
    let hidden = hidden(order);
    #[cfg(target_os = "linux")]
    if order.confinement == Confinement::Landlock {
        super::landlock::restrict_this_thread(&hidden)?;
    }
    if let Some(path) = hidden.iter().find(|path| order.confinement != Confinement::None && is_readable(path)) {
        return Err(io::Error::other(format!("{} was not hidden", path.display())));
    }
    writeln!(output, "{READY}")?;
    let Some((program, arguments)) = order.words.split_first() else { return Ok(None) };
    // A child keeps the signals that its thread blocks.
    stop_signals().thread_unblock()?;
    let child = Command::new(program).args(arguments).spawn();
    stop_signals().thread_block()?;
    Ok(Some(Pid::from_raw(child?.id() as i32)))
}

/// Of a folder, one file stands for all.
fn is_readable(path: &Path) -> bool {
    let file = WalkDir::new(path).into_iter().flatten().find(|entry| entry.file_type().is_file());
    file.is_some_and(|file| File::open(file.path()).and_then(|mut file| file.read_exact(&mut [0])).is_ok())
}

fn watch(events: &Sender<Event>, wait: impl FnOnce() -> Event + Send + 'static) {
    let events = events.clone();
    thread::spawn(move || events.send(wait()));
}

fn reap(program: Pid) -> u8 {
    let mut code = 0;
    loop {
        match wait() {
            Ok(WaitStatus::Exited(pid, status)) if pid == program => code = status as u8,
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == program => code = 128 + signal as u8,
            Ok(_) | Err(Errno::EINTR) => {}
            Err(_) => return code,
        }
    }
}

/// However the parent ends, its end of the pipe closes. Not every system tells of that, so we also look.
fn await_end_of(parent: u32, pipe: impl AsFd) {
    const MILLISECONDS: u8 = 200;
    let is_closed = || poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::empty())], MILLISECONDS) == Ok(1);
    while getppid().as_raw() as u32 == parent && !is_closed() {}
}

/// A wrapper can pass on only the first of the two signals.
fn stop(grace: Duration, due: &Receiver<Event>) -> u8 {
    const ROUND: Duration = Duration::from_millis(20);
    let (mut deadline, last) = (Instant::now() + grace, Instant::now() + grace + GRACE);
    signal_all(Signal::SIGTERM);
    while Instant::now() < last {
        match due.recv_timeout(ROUND) {
            // Only Linux lets us wait for the children of children.
            Ok(Event::Ended(code)) if cfg!(target_os = "linux") => return code,
            Ok(Event::Stop(grace)) => deadline = deadline.min(Instant::now() + grace),
            Ok(Event::Ended(_)) => deadline = Instant::now(),
            Err(_) => {}
        }
        if Instant::now() >= deadline {
            signal_all(Signal::SIGKILL);
        }
    }
    1
}

/// Where /proc cannot list the program's processes, its group stands for them. We are in it too.
fn signal_all(signal: Signal) {
    let processes = descendants().unwrap_or_else(|| vec![Pid::from_raw(0)]);
    processes.into_iter().for_each(|process| _ = kill(process, signal));
}

fn descendants() -> Option<Vec<Pid>> {
    let with_parent = |entry: std::fs::DirEntry| {
        let process: i32 = entry.file_name().to_str()?.parse().ok()?;
        let status = String::from_utf8_lossy(&std::fs::read(entry.path().join("stat")).ok()?).into_owned();
        // The name, in brackets, is followed by the state and the parent.
        Some((process, status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<i32>().ok()?))
    };
    let all: Vec<(i32, i32)> = std::fs::read_dir("/proc").ok()?.flatten().filter_map(with_parent).collect();
    let (mut found, mut next) = (vec![Pid::this().as_raw()], 0);
    while let Some(&parent) = found.get(next) {
        found.extend(all.iter().filter(|(_, its_parent)| *its_parent == parent).map(|(process, _)| process));
        next += 1;
    }
    (!all.is_empty()).then(|| found[1..].iter().copied().map(Pid::from_raw).collect())
}
