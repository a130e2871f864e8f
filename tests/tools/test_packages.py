"""Each way to get nxc, from a copy of the checkout that is gone by the time it is used."""
import hashlib
import shutil

from common import LIBNX_CC, NXC, ROOT, ToolTest

KERNEL = 'import "factor.nx"\nexport func scale(x: i64) -> i64 { return FACTOR * x }\n'
USER = '#include "kernel.h"\nint main(void) { return (int)scale(7); }\n'
TARGETS = """nx_add_library(kernel kernel.nx)
add_executable(user user.c)
target_link_libraries(user kernel)
nx_add_executable(sha256sum sha256sum.nx)
"""


class PackageTest(ToolTest):
    def check_project(self, finds_nx, *options, then=lambda: None):
        shutil.copy(ROOT / "examples/sha256sum.nx", self.folder)
        self.write("factor.nx", "const FACTOR = 2\n")
        self.write("kernel.nx", KERNEL)
        self.write("user.c", USER)
        self.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\nproject(user C)\n{finds_nx}\n{TARGETS}")
        self.call("cmake", "-S", ".", "-B", "build", "-G", "Ninja", *options)
        then()
        self.call("cmake", "--build", "build", "--target", "user", "sha256sum", timeout=3000)
        self.call("build/user", status=14)
        self.assertEqual(self.quiet("build/sha256sum", "user.c"),
                         f"{hashlib.sha256(USER.encode()).hexdigest()}  user.c\n")
        self.write("factor.nx", "const FACTOR = 3\n")
        self.call("cmake", "--build", "build", "--target", "user")
        self.call("build/user", status=21)

    def check_prefix(self, prefix):
        self.check_project("find_package(Nx REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}")
        flags = self.call("pkg-config", "--cflags", "--libs", "libnx",
                          env={"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
        self.quiet(*LIBNX_CC, prefix / "share/doc/nxc/examples/interop/jit.c", *flags.stdout.split(), "-o", "jit")
        self.assertIn("f(3) = 6", self.call("./jit", "x + x", env={"LD_LIBRARY_PATH": f"{prefix}/lib"}).stdout)
        self.assertIn("nxc build", (prefix / "share/man/man1/nxc.1").read_text())
        self.assertNotIn(str(ROOT), self.quiet("readelf", "-d", prefix / "bin/nxc"))


class Installed(PackageTest):
    def test_a_prefix_that_has_moved(self):
        self.call("cmake", "--install", NXC.parent, "--prefix", self.folder / "first")
        self.check_prefix((self.folder / "first").rename(self.folder / "moved"))

    def test_the_debian_package(self):
        self.call("cpack", "--config", NXC.parent / "CPackConfig.cmake", "-B", self.folder / "package")
        [package] = self.folder.glob("package/nxc_*.deb")
        self.assertIn("libc6", self.quiet("dpkg-deb", "--field", package, "Depends"))
        self.quiet("dpkg-deb", "--extract", package, "root")
        self.check_prefix(self.folder / "root/usr")


class Fetched(PackageTest):
    def test_from_a_git_url(self):
        self.call("git", "clone", "--quiet", ROOT, "checkout")
        revision = self.quiet("git", "-C", "checkout", "rev-parse", "HEAD").strip()
        self.check_project(f"""include(FetchContent)
            FetchContent_Declare(nxc GIT_REPOSITORY file://{self.folder}/checkout GIT_TAG {revision})
            FetchContent_MakeAvailable(nxc)""", "-DCMAKE_BUILD_TYPE=Unoptimized",
                           "-DFETCHCONTENT_UPDATES_DISCONNECTED=ON",
                           then=lambda: shutil.rmtree(self.folder / "checkout"))
