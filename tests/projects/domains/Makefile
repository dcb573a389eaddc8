# Needs MICROKIT_SDK, MICROKIT_BOARD and MICROKIT_CONFIG, which Hyperstep sets.
TOOLS ?= $(if $(shell command -v aarch64-none-elf-gcc),aarch64-none-elf,aarch64-linux-gnu)
KERNEL := $(MICROKIT_SDK)/board/$(MICROKIT_BOARD)/$(MICROKIT_CONFIG)
CFLAGS := -O2 -g -Wall -Wextra -Werror -ffreestanding -fno-pie -mstrict-align -I"$(KERNEL)/include"

all: build/actor.elf build/echo.elf

build/%.elf: src/%.c build/kernel
	$(TOOLS)-gcc $(CFLAGS) -c $< -o build/$*.o
	$(TOOLS)-ld -z noexecstack -L"$(KERNEL)/lib" -Tmicrokit.ld build/$*.o -lmicrokit -o $@

# This file changes with the kernel, so that every ELF is then built again.
build/kernel: always
	mkdir -p build
	echo "$(KERNEL)" | cmp -s - $@ || echo "$(KERNEL)" > $@

.PHONY: all always
