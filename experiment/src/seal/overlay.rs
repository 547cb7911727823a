//! The seal that leaves the project at its own path.
//!
//! In a new mount namespace, every mount is first made read-only. That alone is the seal. Overlays
//! then go over the folders that builds and tests write to, and keep those writes in the scratch folder.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, chown, symlink};
use std::path::{Path, PathBuf};
use std::{env, io};

use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive,
    mount_change, unmount,
};
use rustix::process::{getegid, geteuid};

use super::mounts::{self, Held};

/// The first lets a folder of the project be renamed, but only the machine's root may use it.
const OPTIONS: [&str; 2] = ["redirect_dir=on", "userxattr"];
/// These hold the system's state and its services' sockets.
const SYSTEM: [&str; 4] = ["/proc", "/sys", "/dev", "/run"];
/// A larger file that lies beside a mount is not copied, and stays read-only.
const LARGEST_COPY: u64 = 16 << 20;

pub(super) fn enter(repository: &Path, scratch: &Path) -> io::Result<()> {
    let folder = env::current_dir()?;
    let is_administrator = mounts::enter_as_administrator();
    let survey = Survey { mounts: mounts::points()?, is_administrator };
    if repository.parent().is_none() || !survey.is_ours(repository) {
        return Err(io::Error::other("the project is not a folder of this user and group"));
    }
    let (project, places) = (survey.widest(repository), survey.places(repository));
    if !is_administrator {
        mounts::enter_as_user().map_err(during("making a user namespace"))?;
    }
    make_read_only_but(scratch).map_err(during("making the mounts read-only"))?;

    let (places, sockets) = (held(places), held(sockets()));
    let own = Held::open(scratch)?;
    let mut layers = Layers::new(&scratch.join("layers"), survey)?;
    for (place, real) in &places {
        let covered = layers.cover(&real.path(), place);
        // Any other folder just stays read-only.
        if *place == project {
            covered.map_err(during("mounting an overlay on the project"))?;
        }
    }
    // A socket that is seen through an overlay leads to no server.
    for (path, socket) in &sockets {
        let _ = mount_bind(socket.path(), path);
    }
    mount_bind(own.path(), scratch)?;
    mounts::lock()?;
    env::set_current_dir(folder)
}

fn during(step: &str) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::other(format!("{step} failed: {error}"))
}

fn make_read_only_but(scratch: &Path) -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    mount_bind(scratch, scratch)?;
    mounts::make_all_read_only()?;
    // Processes set their own limits there. A container may have made it read-only for good.
    let _ = mounts::make_writable(Path::new("/proc"));
    mounts::make_writable(scratch)
}

fn held(paths: BTreeSet<PathBuf>) -> Vec<(PathBuf, Held)> {
    paths.into_iter().filter_map(|path| Held::open(&path).ok().map(|it| (path, it))).collect()
}

/// The Unix sockets that lie where an overlay may be.
fn sockets() -> BTreeSet<PathBuf> {
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let paths =
        table.lines().filter_map(|line| Path::new(&line[line.find('/')?..]).canonicalize().ok());
    paths.filter(|path| !path.starts_with("/run")).collect()
}

/// The file system before the seal.
struct Survey {
    mounts: Vec<PathBuf>,
    is_administrator: bool,
}

impl Survey {
    /// In a user namespace, an overlay can change nothing below a folder of another user or group,
    /// unless that is its top.
    fn is_ours(&self, path: &Path) -> bool {
        let ours = (geteuid().as_raw(), getegid().as_raw());
        self.is_administrator || path.metadata().is_ok_and(|it| (it.uid(), it.gid()) == ours)
    }

    fn has_mounts_in(&self, folder: &Path) -> bool {
        self.mounts.iter().any(|point| point != folder && point.starts_with(folder))
    }

    /// The highest folder whose overlay would serve this one. Files cannot be renamed from one
    /// overlay to another, so the fewer there are, the better.
    fn widest(&self, folder: &Path) -> PathBuf {
        let fits =
            |it: &&Path| it.parent().is_some() && self.is_ours(it) && !self.has_mounts_in(it);
        folder.ancestors().take_while(fits).last().unwrap_or(folder).into()
    }

    /// The folders that get an overlay, each after those above it.
    fn places(&self, repository: &Path) -> BTreeSet<PathBuf> {
        let real = |path: PathBuf| {
            let path = path.is_absolute().then(|| path.canonicalize().ok())??;
            (path.is_dir() && path.parent().is_some()).then_some(path)
        };
        let usual = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from).into_iter();
        let needed = usual.chain([repository.into(), env::temp_dir()]).chain(env::home_dir());

        // Tools keep their caches where a variable says, and a container has them anywhere.
        let named = env::vars_os().map(|(_, value)| PathBuf::from(value));
        let top = fs::read_dir("/").into_iter().flatten().flatten().map(|entry| entry.path());
        let top = top.filter(|path| !self.mounts.contains(path));
        let is_plain = |path: &PathBuf| {
            !SYSTEM.iter().any(|system| path.starts_with(system))
                && self.is_ours(path)
                && !self.has_mounts_in(path)
        };
        let others = named.chain(top).filter_map(real).filter(is_plain);
        needed.filter_map(real).chain(others).map(|folder| self.widest(&folder)).collect()
    }
}

/// Mounts overlays, and keeps what is written to them.
struct Layers {
    survey: Survey,
    store: Held,
    options: &'static str,
    count: usize,
    covered: BTreeSet<PathBuf>,
}

impl Layers {
    /// The writes go to the new folder `store`, or to memory if its file system cannot hold them,
    /// as a container's own overlay cannot.
    fn new(store: &Path, survey: Survey) -> io::Result<Self> {
        fs::create_dir(store)?;
        let (covered, options) = (BTreeSet::new(), OPTIONS[0]);
        let mut layers = Self { survey, store: Held::open(store)?, options, count: 0, covered };
        if layers.choose_options().is_err() {
            mount("tmpfs", store, "tmpfs", MountFlags::empty(), None)?;
            layers.store = Held::open(store)?;
            layers.choose_options().map_err(during("mounting an overlay"))?;
        }
        Ok(layers)
    }

    fn choose_options(&mut self) -> io::Result<()> {
        let [first, second] = OPTIONS;
        self.try_options(first).or_else(|_| self.try_options(second))
    }

    /// Without extended attributes an overlay mounts, but cannot make a removed folder again.
    fn try_options(&mut self, options: &'static str) -> io::Result<()> {
        self.options = options;
        let trial = self.new_folder()?;
        let folder = trial.join("folder");
        fs::create_dir_all(folder.join("inner"))?;
        self.overlay(&trial, &trial)?;
        let remade = fs::remove_dir_all(&folder).and_then(|()| fs::create_dir(&folder));
        unmount(&trial, UnmountFlags::DETACH)?;
        remade
    }

    fn new_folder(&mut self) -> io::Result<PathBuf> {
        self.count += 1;
        let path = self.store.path().join(self.count.to_string());
        fs::create_dir(&path).map(|()| path)
    }

    /// An empty folder with the permissions of `real`, and with its owner if that is allowed.
    fn new_folder_like(&mut self, real: &Path) -> io::Result<PathBuf> {
        let (path, about) = (self.new_folder()?, real.metadata()?);
        let _ = chown(&path, Some(about.uid()), Some(about.gid()));
        fs::set_permissions(&path, about.permissions()).map(|()| path)
    }

    fn overlay(&mut self, real: &Path, at: &Path) -> io::Result<()> {
        let lower = Held::open(real)?;
        let (upper, work) = (self.new_folder_like(real)?, self.new_folder()?);
        let [lower, upper, work] = [lower.path(), upper, work].map(|it| it.display().to_string());
        // `volatile` spares the disk, since nothing here has to outlast a crash.
        let options =
            format!("lowerdir={lower},upperdir={upper},workdir={work},volatile,{}", self.options);
        Ok(mount("overlay", at, "overlay", MountFlags::empty(), &*CString::new(options)?)?)
    }

    /// Makes `at` a writable view of the folder that was there, which `real` still reaches.
    fn cover(&mut self, real: &Path, at: &Path) -> io::Result<()> {
        if self.covered.contains(at) {
            return Ok(());
        }
        match self.survey.has_mounts_in(at) {
            true => self.cover_each_entry(real, at)?,
            false => self.overlay(real, at)?,
        }
        self.covered.insert(at.into());
        Ok(())
    }

    /// An overlay would hide the mounts in a folder, such as a container's volume of `node_modules`.
    fn cover_each_entry(&mut self, real: &Path, at: &Path) -> io::Result<()> {
        let entries = Vec::from_iter(fs::read_dir(real)?.flatten());
        mount_bind(self.new_folder_like(real)?, at)?;
        for entry in entries {
            let (from, to) = (entry.path(), at.join(entry.file_name()));
            let Ok(about) = from.symlink_metadata() else { continue };
            if about.is_symlink() {
                symlink(fs::read_link(&from)?, &to)?;
            } else if about.is_dir() {
                fs::create_dir(&to)?;
                self.cover(&from, &to).or_else(|_| mount_bind_recursive(&from, &to))?;
            } else if about.is_file() && about.len() <= LARGEST_COPY && fs::copy(&from, &to).is_ok()
            {
                File::open(&to)?.set_modified(about.modified()?)?;
            } else {
                File::create(&to)?;
                mount_bind(&from, &to)?;
            }
        }
        Ok(())
    }
}
