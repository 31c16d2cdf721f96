# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Builds the emulated host's only file system: busybox, KVM's modules, l1dbench and its command.

module_directories=() module_order=()

# Kernels spell a module's name with either dash, and may compress it.
find_module() {
	local directory
	for directory in "${module_directories[@]}"; do
		find -H "$(realpath -- "$directory")" -regextype egrep \
			-regex ".*/${1//[-_]/[-_]}\.ko(\.(xz|zst|gz))?" -print -quit | grep . && return
	done
}

# add_module NAME: after those that it depends on. Fails if there is no such module.
add_module() {
	local name=$1 to=$root/modules/$1.ko from dependency
	[[ ! -e $to ]] || return 0
	from=$(find_module "$name") || return
	case $from in
	*.xz) need_packages xz-utils=xz && xz -dc "$from" ;;
	*.zst) need_packages zstd=zstd && zstd -qdc "$from" ;;
	*.gz) gzip -dc "$from" ;;
	*) cat "$from" ;;
	esac >"$to" || bad_usage "--modules: cannot read $from"
	# Debug information is most of a developer's module, but stripping would break a signature.
	if [[ -n $modules ]] && ! grep -qa '~Module signature appended~' "$to"; then
		strip --strip-debug "$to" 2>/dev/null || true
	fi
	for dependency in $(sed -zn 's/^depends=//p' "$to" | tr ',\0' '  '); do
		add_module "$dependency" ||
			bad_usage "--modules: $name needs $dependency.ko, which is not in $modules"
	done
	module_order+=("$name")
}

add_kernel() {
	local stock word
	[[ -z $modules ]] || module_directories+=("$modules")
	if [[ -n $modules ]] && ! find_module "kvm-$vendor" >/dev/null; then
		bad_usage "--modules: there is no kvm-$vendor.ko in $modules" \
			"Name the kernel's build directory; or, if KVM is built in, leave --modules out."
	fi
	if [[ -z $kernel ]]; then
		stock=$("$PARTS/fetch" kernel) || exit
		kernel=$stock/vmlinuz
		module_directories+=("$stock")
	fi
	if ((${#module_directories[@]})); then
		add_module "kvm-$vendor" ||
			die "$STATUS_FAILED" "kvm-$vendor.ko is missing" "Remove ${stock-} to fetch it again."
	else
		for word in $module_args; do append+=" kvm_$vendor.$word"; done
	fi
}

add_busybox() {
	local busybox
	# A dynamic one names its loader, and there is no libc inside.
	if ! busybox=$(command -v busybox) || head -c 4096 "$busybox" | grep -a /ld- >/dev/null; then
		busybox=$("$PARTS/fetch" busybox)/busybox || exit
	fi
	cp --remove-destination "$busybox" "$root/launcher/busybox"
}

# For sh: bash's own %q and @Q may use $'...', which not every busybox knows.
quote() {
	local word
	for word; do printf " '%s'" "${word//\'/\'\\\'\'}"; done
}

build_initrd() {
	local command=(l1dbench) size_mib
	mkdir -p "$root"/{dev,launcher/bin,modules,proc,run,sys,tmp,var/tmp}
	add_kernel
	add_busybox
	# Bochs takes a second to read each few megabytes.
	strip -o "$root/launcher/bin/l1dbench" "$L1DBENCH" 2>/dev/null ||
		cp "$L1DBENCH" "$root/launcher/bin/l1dbench"
	install -m 755 "$PARTS/init" "$root/init"
	if [[ -n $script ]]; then
		cat -- "$script" >"$root/launcher/script"
		command=(sh /launcher/script)
	fi
	# What goes to one place outside goes through one port, and so stays in order.
	[[ ! /dev/stdout -ef /dev/stderr || $result == - ]] || touch "$root/launcher/one-stream"
	cat >"$root/launcher/settings" <<-SETTINGS
		set -- $(quote "$vendor" "${module_order[*]}" "$module_args" "${command[@]}" "${arguments[@]}")
	SETTINGS
	(cd "$root" && find . -print0 | cpio --quiet -0 -o -H newc -R 0:0) >"$tmp/initrd"

	# The kernel holds the archive and its contents at once, and unpacks into half of memory.
	size_mib=$(($(stat -c %s "$tmp/initrd") >> 20))
	((3 * size_mib + 64 <= memory_mib)) ||
		bad_usage "${size_mib}M of files do not fit the emulated host's ${memory_mib}M" \
			"Give --memory $((3 * size_mib + 64))M or more."
}
