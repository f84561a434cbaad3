# A real database, a browser, the sandbox, Git LFS, CMake, and Maven with a repository that needs no network.
missing=()
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
command -v chromium >/dev/null || missing+=(chromium)
command -v chromium-headless-shell >/dev/null || missing+=(chromium-headless-shell)
command -v bwrap >/dev/null || missing+=(bubblewrap)
command -v git-lfs >/dev/null || missing+=(git-lfs)
command -v cmake >/dev/null || missing+=(cmake)
command -v ssh-keygen >/dev/null || missing+=(openssh-client)
command -v javac >/dev/null || missing+=(default-jdk-headless)
command -v mvn >/dev/null || missing+=(maven)
for package in junit4 junit5 lib{surefire,jacoco,maven-{compiler,resources}-plugin}-java; do
    dpkg -s "$package" &>/dev/null || missing+=("$package")
done

if ((${#missing[@]})); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
fi
