#compdef hrrscrub

local -a removable=(debug-info compiler-id command-line hardware-id ipc-handle source-path
	event-path other-path leftover foreign-file build-id unreadable)
local -a kinds=($removable code-in-buffer match unknown-version)
local -a formats=(text json) specs
local -a commands=(
	'scrub:write a clean copy, or clean captures where they lie'
	'check:say what is in there, and change nothing'
	'list:show the code in a capture, per process'
	'compare:prove that only permitted bytes differ'
)

if ((CURRENT == 2)); then
	if [[ $PREFIX == -* ]]; then
		_arguments '--help[show the commands]' '--version[show the versions]'
	else
		_describe command commands
	fi
	return
fi

case $words[2] in
scrub)
	specs+=(
		'(-o --output --in-place --output-dir)'{-o+,--output=}'[a new folder, tar or zip, or - for stdout]:output:_files'
		'(-o --output --output-dir)--in-place[replace each input]'
		'(-o --output --in-place)--output-dir=[mirror the inputs below a folder]:folder:_files -/'
		'--base=[the folder that --output-dir mirrors]:folder:_files -/'
		'--archive-format=[the kind of archive for -o]:format:(tar tar.gz tar.zst tar.xz tar.bz2 zip)'
		'--sign-key=[sign the result with this HRR private key]:key:_files'
		'(-n --dry-run)'{-n,--dry-run}'[report what would happen, and write nothing]'
	)
	;&
check)
	formats+=(sarif)
	specs+=(
		'(-r --recursive)'{-r,--recursive}'[find the captures and tarballs below a folder]'
		'--files-from=[read inputs from a file, one per line]:list:_files'
		'(-0 --null)'{-0,--null}'[the names in that file end in NUL]'
	)
	;;
list)
	specs+=('*--match=[find the origin of each image among these files]:path:_files')
	;;
esac

shift words
((CURRENT--))
_arguments -s -S $specs \
	'--assume-stopped[go on though the writer may be running]' \
	"*--keep=[leave these kinds as they are, and accept them]:kind:_sequence compadd - $kinds" \
	"*--remove=[turn on a removal that is off by default]:kind:_sequence compadd - $removable" \
	'*--deny=[fail on a hit of this pattern]:PCRE2 pattern: ' \
	'*--redact=[mask each hit where that is safe, else fail]:PCRE2 pattern: ' \
	'--buffers=[whether to search buffers]:mode:(auto skip scan)' \
	'--policy=[read the policy from a JSON file]:policy:_files' \
	"--format=[the format of the report]:format:($formats)" \
	'--report=[write the report to a file, and print a summary]:report:_files' \
	'--show-values[show what was found, and the names of kernels]' \
	'(-v --verbose)'{-v,--verbose}'[list every finding]' \
	'(-q --quiet)'{-q,--quiet}'[show no progress, and only what does not pass]' \
	'--color=[when to use colour]:when:(auto always never)' \
	'(-j --jobs)'{-j+,--jobs=}'[threads]:number: ' \
	'--memory-limit=[hold threads back to stay below this size]:size: ' \
	'(-h --help)'{-h,--help}'[show the options]' \
	'--max-bundle-size=[bytes in a code file, stored or decompressed]:size: ' \
	'--max-entries=[entries in a bundle or static archive]:number: ' \
	'--max-nesting=[levels of code inside code]:number: ' \
	'--max-sections=[sections or segments in an ELF file]:number: ' \
	'--max-members=[files and folders in a capture]:number: ' \
	'--max-unpacked-size=[bytes in an unpacked tar or zip]:size: ' \
	'--max-manifest-size=[bytes in a manifest]:size: ' \
	'--max-match-steps=[steps for one pattern match]:number: ' \
	'*:input:_files'
