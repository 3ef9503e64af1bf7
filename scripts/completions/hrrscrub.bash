# bash completion for hrrscrub. It does not need the bash-completion package.
# shellcheck shell=bash disable=SC2207 # the words offered hold no spaces

_hrrscrub() {
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words='' done='' i
	local removable='debug-info compiler-id command-line hardware-id ipc-handle source-path
		event-path other-path leftover foreign-file match build-id unreadable unknown-section buffer unused'
	local reading='--assume-stopped --quiet --jobs --memory-limit --help --max-bundle-size
		--max-entries --max-nesting --max-sections --max-members --max-unpacked-size
		--max-manifest-size --max-match-steps'
	local reporting="$reading --keep --remove --accept --deny --redact --buffers --policy --format
		--report --show-values --verbose --color"
	local judging="$reporting --keep-buffers-below --process --until --rename --map"
	local batch="$judging --recursive --files-from --null --write-accept --reason --digest"
	COMPREPLY=()

	if ((COMP_CWORD == 1)); then
		COMPREPLY=($(compgen -W 'scrub check list compare translate extract --help --version' -- "$word"))
		return
	fi
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} != -- ]] || return 0
	done
	# bash splits --keep=KIND into three words.
	if [[ $word == = ]]; then
		word=
	elif [[ $option == = ]]; then
		option=${COMP_WORDS[COMP_CWORD - 2]}
	fi

	# For `list` it is a view, and takes no mode.
	[[ $option != --buffers || ${COMP_WORDS[1]} != list ]] || option=

	case $option in
	--keep | --remove | --accept)
		words=$removable
		[[ $option == --remove ]] || words+=' code-in-buffer unknown-version name'
		[[ $word != *,* ]] || done=${word%,*},
		;;
	--archive-format) words='tar tar.gz tar.zst tar.xz tar.bz2 tar.lz4 zip 7z' ;;
	--buffers) words='auto skip scan' ;;
	--color) words='auto always never' ;;
	--format)
		words='text json'
		[[ ${COMP_WORDS[1]} != scrub && ${COMP_WORDS[1]} != check ]] || words+=' sarif html'
		;;
	--deny | --redact | --rename | --reason | --keep-buffers-below | --process | --until | \
		--kernel | --file | --target | -j | --jobs | --memory-limit | --max-*)
		compopt +o default 2>/dev/null
		return 0
		;;
	*)
		[[ $word == -* ]] || return 0
		case ${COMP_WORDS[1]} in
		scrub) words="$batch --output --in-place --output-dir --base --archive-format
			--sign-key --dry-run" ;;
		check) words="$batch --trusted-key" ;;
		list) words="$reporting --kernels --strings --processes --except --match" ;;
		compare) words=$judging ;;
		translate) words='--map --outgoing --help' ;;
		extract) words="$reading --output --kernel --file --target" ;;
		esac
		;;
	esac
	COMPREPLY=($(compgen -P "$done" -W "$words" -- "${word#"$done"}"))
}

# With nothing offered, readline completes file names.
complete -o default -F _hrrscrub hrrscrub
