# Builds each thread's ELF where HAMR's build would. It needs the variables that Hyperstep sets.
TOOLS ?= $(if $(shell command -v aarch64-none-elf-gcc),aarch64-none-elf,aarch64-linux-gnu)
KERNEL := $(MICROKIT_SDK)/board/$(MICROKIT_BOARD)/$(MICROKIT_CONFIG)
CFLAGS := -O2 -g -Wall -Wextra -Werror -ffreestanding -fno-pie -mstrict-align -I"$(KERNEL)/include" -Itypes
DEBUG_INFO := 2
SOURCES := $(wildcard components/*/*/* types/* crates/*/src/*.rs crates/*/src/*/*.rs) Makefile build/kernel

all: build/a_feeder.elf build/b_counter.elf build/c_sieve.elf

build/b_counter.elf: build/b_counter.a

build/%.elf: $(SOURCES)
	$(TOOLS)-gcc $(CFLAGS) -Icomponents/$*/include -nostdlib -r components/$*/src/*.c -o build/$*.o
	$(TOOLS)-ld -z noexecstack -L"$(KERNEL)/lib" -Tmicrokit.ld build/$*.o $(filter %.a,$^) -lmicrokit -o $@

build/%.a: $(SOURCES)
	rustc --edition 2021 --target aarch64-unknown-none --crate-type staticlib --crate-name $* \
	    -O -C debuginfo=$(DEBUG_INFO) crates/$*/src/lib.rs -o $@

# This file changes with the kernel, so that every ELF is then built again.
build/kernel: always
	mkdir -p build
	echo "$(KERNEL)" | cmp -s - $@ || echo "$(KERNEL)" > $@

.PHONY: all always
