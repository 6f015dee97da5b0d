//! Counts the memory that SQLite takes on one thread, so that a query is held to its own use and to nobody else's.
//!
//! SQLite's own limit and counters are for the whole process. Only its allocator can tell threads apart, and no safe
//! interface reaches that.
#![expect(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::{Once, OnceLock};

use rusqlite::{Connection, ffi};

/// SQLite's own allocator.
struct Allocator {
    malloc: unsafe extern "C" fn(c_int) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    realloc: unsafe extern "C" fn(*mut c_void, c_int) -> *mut c_void,
    size: unsafe extern "C" fn(*mut c_void) -> c_int,
}

static INNER: OnceLock<Allocator> = OnceLock::new();

thread_local! {
    /// The bytes that this thread may still take, while it is limited.
    static ROOM: Cell<Option<i64>> = const { Cell::new(None) };
}

/// Every connection is opened here, since SQLite takes an allocator only before its first use. An empty path gives a
/// database that spills to a file with no name.
pub(crate) fn connect(path: &str) -> rusqlite::Result<Connection> {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(install);
    Connection::open(path)
}

/// Within `work`, SQLite is out of memory once it holds so many bytes more on this thread.
pub(super) fn limited<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    ROOM.set(Some(bytes as i64));
    let result = work();
    ROOM.set(None);
    result
}

fn install() {
    // SAFETY: the struct holds only nullable pointers. Both options take a pointer to one, and keep none. `connect`
    // lets no other thread into SQLite meanwhile.
    let status = unsafe {
        let mut methods: ffi::sqlite3_mem_methods = std::mem::zeroed();
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_GETMALLOC, &raw mut methods);
        let (Some(malloc), Some(free), Some(realloc), Some(size)) =
            (methods.xMalloc, methods.xFree, methods.xRealloc, methods.xSize)
        else {
            unreachable!("SQLite was used before `connect`")
        };
        INNER.get_or_init(|| Allocator { malloc, free, realloc, size });
        methods.xMalloc = Some(counted_malloc);
        methods.xFree = Some(counted_free);
        methods.xRealloc = Some(counted_realloc);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods)
    };
    assert_eq!(status, ffi::SQLITE_OK, "SQLite was used before `connect`");
}

/// Takes bytes from the thread's room, or gives them back. False if there is too little.
fn take(bytes: impl FnOnce() -> c_int) -> bool {
    let Some(left) = ROOM.get().map(|room| room - i64::from(bytes())) else { return true };
    if left >= 0 {
        ROOM.set(Some(left));
    }
    left >= 0
}

// SAFETY, for all three: each passes SQLite's arguments on to SQLite's own allocator, or gives null, which SQLite takes
// as a lack of memory. SQLite passes only blocks that are live.
unsafe extern "C" fn counted_malloc(bytes: c_int) -> *mut c_void {
    if take(|| bytes) { unsafe { (INNER.wait().malloc)(bytes) } } else { std::ptr::null_mut() }
}

unsafe extern "C" fn counted_free(block: *mut c_void) {
    take(|| -unsafe { (INNER.wait().size)(block) });
    unsafe { (INNER.wait().free)(block) }
}

unsafe extern "C" fn counted_realloc(block: *mut c_void, bytes: c_int) -> *mut c_void {
    let inner = INNER.wait();
    if take(|| bytes - unsafe { (inner.size)(block) }) {
        unsafe { (inner.realloc)(block, bytes) }
    } else {
        std::ptr::null_mut()
    }
}
