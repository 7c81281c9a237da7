"""Changes a sandbox's files at random, and records them as the sandbox sees them."""

import errno, hashlib, mmap, os, random, shutil, stat, struct, subprocess

# Folders of the image that nothing here needs, and two that it lacks. All may go or be replaced.
TOPS = [b"/opt", b"/home", b"/srv", b"/etc/apt", b"/etc/skel", b"/etc/security", b"/var/spool",
        b"/usr/local", b"/usr/share/git-core", b"/new", b"/etc/new"]
WORKSPACE = b"/workspace"
NAMES = [b"a", b"b", b"c", b"a.b", b"two words", b"line\nbreak", "é日本".encode(), b"\xff\xfe",
         b"n" * 200, b"bin", b"share", b"templates", b"apt.conf.d"]
KEYS = [b"user.a", b"user.b", b"user.x=y", b"user.%3D", b"user.\xff"]
IDS = [0, 1, 1000, 65533, 65534]
BLOCK = 4096


def is_folder(path):
    return os.path.isdir(path) and not os.path.islink(path)


def is_file(path):
    return os.path.isfile(path) and not os.path.islink(path)


def below(path):
    if os.path.lexists(path):
        yield path
    if is_folder(path):
        for name in sorted(os.listdir(path)):
            yield from below(path + b"/" + name)


def everything():
    return [path for top in TOPS + [WORKSPACE] for path in below(top)]


def content(path):
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        size, at = os.fstat(file.fileno()).st_size, 0
        while at < size:
            try:
                at = os.lseek(file.fileno(), at, os.SEEK_DATA) // BLOCK * BLOCK
            except OSError as error:
                assert error.errno == errno.ENXIO
                break
            block = os.pread(file.fileno(), BLOCK, at)
            if any(block):
                digest.update(b"%d:" % at + block)
            at += BLOCK
    return f"{size}:{digest.hexdigest()[:16]}"


def shown(path):
    return path.decode(errors="backslashreplace").replace("\n", "<LF>")


def record():
    """A line for each path: the path, what makes it modified, and what else must be restored."""
    first_names = {}
    for path in everything():
        status = os.lstat(path)
        what = content(path) if is_file(path) else os.readlink(path) if os.path.islink(path) else ""
        xattrs = [(key, os.getxattr(path, key, follow_symlinks=False))
                  for key in sorted(os.listxattr(path, follow_symlinks=False))]
        first = "" if is_folder(path) else first_names.setdefault((status.st_dev, status.st_ino), path)
        print(shown(path) + "/" * is_folder(path),
              ascii((stat.filemode(status.st_mode), status.st_uid, status.st_gid, what, xattrs)),
              ascii((status.st_mtime_ns, first)), sep="\t")


def remove(path):
    if is_folder(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def rename(source, target):
    """Without root, a folder of the image can only be copied."""
    try:
        os.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        subprocess.run(["mv", "-T", source, target], check=True)


class Operations:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def run(self, count):
        names = sorted(name for name in dir(self) if name.startswith("do_"))
        for name in self.random.choices(names + ["do_rename", "do_rename_folder"] * 2, k=count):
            self.paths = everything()
            try:
                getattr(self, name)()
            except LookupError:
                pass

    def pick(self, test=os.path.lexists):
        """Half of the time one of the shallowest, which matter most and are the fewest."""
        paths = [path for path in self.paths if path != WORKSPACE and test(path)]
        if self.random.random() < 0.5:
            paths = sorted(paths, key=lambda path: path.count(b"/"))[:15]
        return self.random.choice(paths)

    def place(self):
        if self.random.random() < 0.1:
            return self.random.choice(TOPS)
        folder = WORKSPACE if self.random.random() < 0.25 else self.pick(is_folder)
        return folder + b"/" + self.random.choice(NAMES)

    def cleared(self, apart_from=b"-"):
        path = self.place()
        if (path + b"/").startswith(apart_from + b"/") or apart_from.startswith(path + b"/"):
            raise LookupError
        remove(path)
        return path

    def data(self):
        return self.random.randbytes(self.random.choice([0, 1, 511, 512, 5000, 70_000]))

    def do_create(self):
        with open(self.cleared(), "wb") as file:
            file.write(self.data())

    def do_append(self):
        with open(self.pick(is_file), "ab") as file:
            file.write(self.data())

    def do_change_without_a_trace(self):
        path = self.pick(lambda path: is_file(path) and os.path.getsize(path))
        was = os.stat(path)
        at = self.random.randrange(was.st_size)
        page = at // BLOCK * BLOCK
        with open(path, "r+b") as file:
            with mmap.mmap(file.fileno(), at - page + 1, offset=page) as memory:
                memory[-1] ^= 1
        os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))

    def do_copy_up(self):
        open(self.pick(is_file), "r+b").close()

    def do_touch(self):
        time = self.random.randrange(-10**18, 9 * 10**18)
        os.utime(self.pick(), ns=(time, time), follow_symlinks=False)

    def do_sparse(self):
        size = self.random.choice([300_000, 20 << 20, 100 << 30])
        with open(self.cleared(), "wb") as file:
            file.truncate(size)
            for _ in range(self.random.randrange(4)):
                os.pwrite(file.fileno(), self.data(), self.random.randrange(size))

    def do_folder(self):
        os.mkdir(self.cleared())

    def do_fifo(self):
        os.mkfifo(self.cleared())

    def do_symbolic_link(self):
        target = self.random.choice([self.pick(), b"..", b"/", b"/missing", b"\xff" * 150])
        os.symlink(target, self.cleared())

    def do_hard_link(self):
        source = self.pick(lambda path: not is_folder(path))
        target = self.cleared(source)
        os.link(source, target, follow_symlinks=False)
        # Without root, a link to a file of the image has another number, and record() would miss it.
        if not os.path.samestat(os.lstat(source), os.lstat(target)):
            os.unlink(target)

    def do_mode(self):
        os.chmod(self.pick(lambda path: not os.path.islink(path)), self.random.randrange(0o10000))

    def do_owner(self):
        os.lchown(self.pick(), self.random.choice(IDS), self.random.choice(IDS))

    def do_xattr(self):
        path = self.pick(lambda path: is_file(path) or is_folder(path))
        value = self.random.randbytes(self.random.choice([0, 3, 200]))
        os.setxattr(path, self.random.choice(KEYS), value)

    def do_remove_xattr(self):
        path = self.pick(lambda path: os.listxattr(path, follow_symlinks=False))
        os.removexattr(path, self.random.choice(sorted(os.listxattr(path))))

    def do_capability(self):
        value = struct.pack("<5I", 0x2000001, 1 << self.random.randrange(32), 0, 0, 0)
        os.setxattr(self.pick(is_file), "security.capability", value)

    def do_acl(self):
        path = self.pick(lambda path: not os.path.islink(path))
        entries = [(1, 7, -1), (2, 5, self.random.choice(IDS)), (4, 5, -1),
                   (8, 4, self.random.choice(IDS)), (16, 5, -1), (32, 0, -1)]
        kind = self.random.choice(["access", "default"]) if is_folder(path) else "access"
        value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        os.setxattr(path, "system.posix_acl_" + kind, value)

    def do_rename(self, test=os.path.lexists):
        source = self.pick(test)
        rename(source, self.cleared(source))

    def do_rename_folder(self):
        self.do_rename(is_folder)

    def do_rename_and_back(self):
        source = self.pick(is_folder)
        elsewhere = self.cleared(source)
        rename(source, elsewhere)
        rename(elsewhere, source)

    def do_delete(self):
        remove(self.pick())

    def do_replace_folder_with_a_part_of_it(self):
        folder = self.pick(is_folder)
        rename(folder, b"/aside")
        os.mkdir(folder)
        for name in sorted(os.listdir(b"/aside")):
            source, target = b"/aside/" + name, folder + b"/" + name
            if self.random.random() < 0.4:
                rename(source, target)
            elif is_file(source) and os.path.getsize(source) < 1 << 20:
                shutil.copy2(source, target)
        remove(b"/aside")
