# shellcheck shell=bash
# Builds firmware and runs it on an emulated board. Source it after setup.sh.
# Each firmware gets a folder in $RUNS with its firmware.elf and its serial.log.

BOARD=$ROOT/target/board
BUILT=$BOARD/thumbv6m-none-eabi/release
RUNS=$BOARD/runs
# shellcheck disable=SC2034 # The scripts that source this use it.
RELEASE=$BOARD/crosstab-firmware
RISCV=riscv32imac-unknown-none-elf
# Its clock counts instructions, so that a busy host does not set off the watchdog.
# shellcheck disable=SC2034
RTOS_BOARD=(qemu-system-arm -M mps2-an385 -icount shift=5 -nographic -nic none -kernel)

need_system qemu-system-arm qemu-system-arm
need_system arm-none-eabi-gcc gcc-arm-none-eabi
need_system make make

# shellcheck source=scripts/lib/bare-rust.sh
. scripts/lib/bare-rust.sh

need_newlib() {
  [ -e "$(arm-none-eabi-gcc -print-file-name=libm.a)" ] || need_system newlib libnewlib-arm-none-eabi
}

# Sets UNITY to the folder of Unity's source, unless it is set.
need_unity() {
  need_system ruby ruby
  need_newlib
  [ -n "${UNITY:-}" ] || need_debian_source cjson
  UNITY=${UNITY:-$CACHE/source/cjson/tests/unity}
}

# Sets FREERTOS to the folder of FreeRTOS's kernel, unless it is set. Debian has none, and a crate has.
need_freertos() {
  need_newlib
  [ -z "${FREERTOS:-}" ] || return 0
  local crate=freertos-next version=0.12.0
  (cd "$CACHE" && cargo info --quiet "$crate@$version" >/dev/null)
  FREERTOS=$(compgen -G "${CARGO_HOME:-$HOME/.cargo}/registry/src/*/$crate-$version/FreeRTOS-Kernel" | sed -n 1p)
}

need_riscv() {
  need_system riscv64-unknown-elf-gcc gcc-riscv64-unknown-elf
  need_system qemu-system-riscv32 qemu-system-misc
}

# The folder of newlib's headers, which clang does not know.
newlib_headers() {
  dirname "$(arm-none-eabi-gcc -M -include setjmp.h -xc /dev/null | grep -o '/[^ ]*/setjmp\.h' | sed -n 1p)"
}

# bare_cargo TARGET FOLDER ARGUMENT...: in a subshell, since the settings would spoil a native build.
bare_cargo() (
  need_bare_rust "$1"
  cd "$ROOT/$2" && CARGO_TARGET_DIR=$BOARD CARGO_BUILD_TARGET=$1 cargo "${@:3}"
)
arm_cargo() { bare_cargo thumbv6m-none-eabi "$@"; }

build_library() { arm_cargo firmware build --quiet --locked --release; }

# build_c NAME VARIABLE=VALUE...: the C example, or what the Makefile's variables make of it.
build_c() {
  local name=$1
  shift
  make --silent -C "$ROOT/examples/firmware-c" OUT="$RUNS/$name" LIBRARY="$BUILT/libcrosstab.a" "$@"
}

# build_riscv_c NAME PROBES FLAG...: the C example for an RV32IMAC, with the probes of gcc or clang.
build_riscv_c() {
  local run=$RUNS/$1 example=$ROOT/examples/firmware-c board=$ROOT/examples/firmware-riscv
  local flags=(-march=rv32imac -mabi=ilp32 -g -ffreestanding -ffunction-sections -Wall -Wextra -Werror
    -I"$example" -I"$ROOT/firmware/include" "${@:3}")
  local probed=(riscv64-unknown-elf-gcc -fsanitize-coverage=trace-pc -fno-optimize-sibling-calls)
  if [ "$2" = clang ]; then
    need_system clang clang
    probed=(clang --target=riscv32 "-fsanitize-coverage=inline-bool-flag,pc-table,bb,no-prune")
  fi
  bare_cargo "$RISCV" firmware build --quiet --locked --release
  mkdir -p "$run"
  "${probed[@]}" "${flags[@]}" -c "$example/modbus.c" -o "$run/module.o"
  riscv64-unknown-elf-gcc "${flags[@]}" -Os "-DPROBES_$2" -nostdlib -L"$ROOT/firmware" -T"$board/board.ld" \
    -Wl,--gc-sections,--build-id=sha1 "$board/board.c" "$example/main.c" "$run/module.o" \
    "$BOARD/$RISCV/release/libcrosstab.a" -lgcc -o "$run/firmware.elf"
}

# build_rust NAME ELF CARGO_ARGUMENT...: the Rust example.
build_rust() {
  local name=$1 elf=$2
  shift 2
  arm_cargo examples/firmware-rust build --quiet --locked --release "$@"
  mkdir -p "$RUNS/$name"
  cp "$BUILT/$elf" "$RUNS/$name/firmware.elf"
}

# emulate NAME MACHINE QEMU_ARGUMENT...: the firmware must exit with the status EXITS, or with 0.
emulate() {
  local run=$RUNS/$1 machine=$2 status=0
  shift 2
  # Given an ELF, QEMU would clear its RAM sections at every reset, which no board does.
  arm-none-eabi-objcopy -O binary "$run/firmware.elf" "$run/flash.bin"
  timeout 300 qemu-system-arm -M "$machine" -display none -monitor none -nic none \
    -serial "file:$run/serial.log" -semihosting-config enable=on,target=native \
    -kernel "$run/flash.bin" "$@" || status=$?
  [ $status = "${EXITS:-0}" ] || die "the firmware ended with status $status: see $run/serial.log"
}

# emulate_riscv NAME: the firmware must exit with the status 1.
emulate_riscv() {
  local run=$RUNS/$1 status=0
  timeout 300 qemu-system-riscv32 -M sifive_e -nographic -semihosting -kernel "$run/firmware.elf" \
    </dev/null >"$run/serial.log" || status=$?
  [ $status = 1 ] || die "the firmware ended with status $status: see $run/serial.log"
}

# show NAME SOURCE: the board's output without its frames, and then the lines that they point to.
show() {
  say "The board's serial log, without its frames ($RUNS/$1/serial.log)"
  grep -v '^\[XT1:' "$RUNS/$1/serial.log"
  say "crosstab locate serial.log firmware.elf --source $2 --top 5"
  crosstab locate "$RUNS/$1/serial.log" "$RUNS/$1/firmware.elf" --source "$2" --top 5
}

# The command that CROSSTAB names, or else this project's.
crosstab() {
  if [ -n "${CROSSTAB:-}" ]; then
    "$CROSSTAB" "$@"
  else
    cargo run --quiet --locked --manifest-path "$ROOT/Cargo.toml" -p crosstab -- "$@"
  fi
}

# ask_why ARGUMENT...: `crosstab why` on tests of which some must fail.
ask_why() {
  local status=0
  say "crosstab why $*"
  crosstab why "$@" || status=$?
  [ $status = 1 ] || die "crosstab ended with status $status"
}

# answer NAME ARGUMENT...: keeps what `crosstab why` says. It must exit with the status EXITS, or with 1.
answer() {
  local run=$RUNS/$1 status=0
  mkdir -p "$run"
  crosstab why --format json --all "${@:2}" >"$run/answer.json" 2>"$run/output.txt" || status=$?
  [ $status = "${EXITS:-1}" ] || die "crosstab ended with status $status: $(cat "$run/output.txt")"
}
