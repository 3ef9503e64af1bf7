# bash completion for hrrscrub. It does not need the bash-completion package.
# shellcheck shell=bash disable=SC2207 # the words offered hold no spaces

_hrrscrub() {
	local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} words='' done='' i
	local batch='--recursive --files-from --null'
	local removable='debug-info compiler-id command-line hardware-id ipc-handle source-path
		event-path other-path leftover foreign-file build-id unreadable'
	COMPREPLY=()

	if ((COMP_CWORD == 1)); then
		COMPREPLY=($(compgen -W 'scrub check list compare --help --version' -- "$word"))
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

	case $option in
	--keep | --remove)
		words=$removable
		[[ $option == --remove ]] || words+=' code-in-buffer match unknown-version'
		[[ $word != *,* ]] || done=${word%,*},
		;;
	--archive-format) words='tar tar.gz tar.zst tar.xz tar.bz2 zip' ;;
	--buffers) words='auto skip scan' ;;
	--color) words='auto always never' ;;
	--format)
		words='text json'
		[[ ${COMP_WORDS[1]} != scrub && ${COMP_WORDS[1]} != check ]] || words+=' sarif'
		;;
	--deny | --redact | -j | --jobs | --memory-limit | --max-*)
		compopt +o default 2>/dev/null
		return 0
		;;
	*)
		[[ $word == -* ]] || return 0
		words='--assume-stopped --keep --remove --deny --redact --buffers --policy --format
			--report --show-values --verbose --quiet --color --jobs --memory-limit --help
			--max-bundle-size --max-entries --max-nesting --max-sections --max-members
			--max-unpacked-size --max-manifest-size --max-match-steps'
		case ${COMP_WORDS[1]} in
		scrub) words+=" $batch --output --in-place --output-dir --base --archive-format
			--sign-key --dry-run" ;;
		check) words+=" $batch" ;;
		list) words+=' --match' ;;
		esac
		;;
	esac
	COMPREPLY=($(compgen -P "$done" -W "$words" -- "${word#"$done"}"))
}

# With nothing offered, readline completes file names.
complete -o default -F _hrrscrub hrrscrub
