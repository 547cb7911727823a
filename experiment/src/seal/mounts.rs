//! Linux's mount namespaces, as far as the overlay needs them.

use std::ffi::{CString, OsString};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::{fs, io};

use nix::sched::{CloneFlags, unshare};
use rustix::fs::{Mode, OFlags};
use rustix::process::{getegid, geteuid};
use rustix::thread::{self, CapabilitySet};

/// A file or folder that stays within reach when something is mounted over its path.
pub(super) struct Held(OwnedFd);

impl Held {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
    }

    /// It has no comma or colon, and so can stand in a mount's options.
    pub(super) fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

/// Enters a new mount namespace, if this process has the privilege.
pub(super) fn enter_as_administrator() -> bool {
    unshare(CloneFlags::CLONE_NEWNS).is_ok()
}

/// Enters a new mount namespace by way of a user namespace, in which the user keeps their own ids.
pub(super) fn enter_as_user() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Gives up the right to mount, for this process and all that it starts.
pub(super) fn lock() -> io::Result<()> {
    thread::remove_capability_from_bounding_set(CapabilitySet::SYS_ADMIN)?;
    let lost = if geteuid().is_root() { CapabilitySet::SYS_ADMIN } else { CapabilitySet::all() };
    let mut sets = thread::capabilities(None)?;
    for set in [&mut sets.effective, &mut sets.permitted, &mut sets.inheritable] {
        set.remove(lost);
    }
    Ok(thread::set_capabilities(None, sets)?)
}

/// The paths at which something is mounted.
pub(super) fn points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let lines = table.split(|&byte| byte == b'\n');
    Ok(lines.filter_map(|line| line.split(|&byte| byte == b' ').nth(4)).map(unescaped).collect())
}

/// The table writes a space, a tab, a line end or a backslash as a backslash and three octal digits.
fn unescaped(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|&byte| byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

/// Makes every mount read-only.
pub(super) fn make_all_read_only() -> io::Result<()> {
    set_attributes(Path::new("/"), libc::AT_RECURSIVE, [libc::MOUNT_ATTR_RDONLY, 0])
}

/// Makes the mount at `path` writable, but none below it.
pub(super) fn make_writable(path: &Path) -> io::Result<()> {
    set_attributes(path, 0, [0, libc::MOUNT_ATTR_RDONLY])
}

/// `mount_setattr(2)`, of Linux 5.12, for which neither `rustix` nor `nix` has a function.
#[expect(unsafe_code)]
fn set_attributes(path: &Path, flags: libc::c_int, [set, clear]: [u64; 2]) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let attributes =
        libc::mount_attr { attr_set: set, attr_clr: clear, propagation: 0, userns_fd: 0 };
    let (address, size) = (&raw const attributes, size_of_val(&attributes));
    // SAFETY: the call only reads the string and `size` bytes at `address`, and both outlive it.
    let status = unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, address, size)
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mount_point_may_have_a_space_or_a_backslash() {
        assert_eq!(super::unescaped(br"/my\040project/a\134b").to_str(), Some(r"/my project/a\b"));
    }
}
