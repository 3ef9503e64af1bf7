#compdef hrrscrub

local -a removable=(debug-info compiler-id command-line hardware-id ipc-handle source-path
	event-path other-path leftover foreign-file match build-id unreadable unknown-section buffer unused)
local -a kinds=($removable code-in-buffer unknown-version name)
local -a formats=(text json) specs
local -a commands=(
	'scrub:write a clean copy, or clean captures where they lie'
	'check:say what is in there, and change nothing'
	'list:show the code, kernels, strings, buffers or processes'
	'compare:prove that only permitted bytes differ'
	'translate:turn the aliases in a text back into names'
	'extract:write out one code object'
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
		'(-o --output --in-place --output-dir)'{-o+,--output=}'[a new folder or archive, or - for stdout]:output:_files'
		'(-o --output --output-dir)--in-place[replace each input]'
		'(-o --output --in-place)--output-dir=[mirror the inputs below a folder]:folder:_files -/'
		'--base=[the folder that --output-dir mirrors]:folder:_files -/'
		'--archive-format=[the kind of archive for -o]:format:(tar tar.gz tar.zst tar.xz tar.bz2 tar.lz4 zip 7z)'
		'--sign-key=[sign the result with this HRR private key]:key:_files'
		'(-n --dry-run)'{-n,--dry-run}'[report what would happen, and write nothing]'
	)
	;|
check)
	specs+=('--trusted-key=[verify the signature with this HRR public key]:key:_files')
	;|
scrub | check)
	formats+=(sarif html)
	specs+=(
		'(-r --recursive)'{-r,--recursive}'[find the inputs below a folder]'
		'--files-from=[read inputs from a file, one per line]:list:_files'
		'(-0 --null)'{-0,--null}'[the names in that file end in NUL]'
		'--write-accept=[add acceptances for the findings to this policy]:policy:_files'
		'--reason=[why --write-accept accepts them]:text: '
		'--digest[report the SHA-256 of what is read and written]'
	)
	;|
list)
	specs+=(
		'--kernels[show the kernels]'
		'--strings[show the readable text]'
		'--buffers[show the buffers]'
		'--processes[show how each process ended]'
		'*--except=[hide code that is also among these files]:path:_files'
		'*--match=[find the origin of each image among these files]:path:_files'
	)
	;|
translate)
	specs+=(
		'--map=[the private map of aliases]:map:_files'
		'--outgoing[turn names into aliases, and mask paths]'
	)
	;|
extract)
	specs+=(
		'(-o --output)'{-o+,--output=}'[the file to write]:output:_files'
		'--kernel=[the code object that defines this kernel]:name: '
		'--file=[the code object in this stored file]:hash: '
		'--target=[the one for this GPU]:target: '
	)
	;|
scrub | check | compare)
	specs+=(
		'--buffers=[whether to search buffers]:mode:(auto skip scan)'
		'--keep-buffers-below=[with --remove buffer, keep smaller inputs]:size: '
		'*--process=[keep only this process]:pid: '
		'--until=[keep the records up to this sequence number]:event: '
		'*--rename=[give aliases to the names that this pattern hits]:PCRE2 pattern: '
		'--map=[the private map of aliases]:map:_files'
	)
	;|
scrub | check | compare | list)
	specs+=(
		"*--keep=[leave these kinds as they are, and accept them]:kind:_sequence compadd - $kinds"
		"*--remove=[turn on a removal that is off by default]:kind:_sequence compadd - $removable"
		"*--accept=[remove what can be removed, and accept the rest]:kind:_sequence compadd - $kinds"
		'*--deny=[fail on a hit of this pattern]:PCRE2 pattern: '
		'*--redact=[mask each hit where that is safe, else fail]:PCRE2 pattern: '
		'*--policy=[read the policy from a file]:policy:_files'
		"--format=[the format of the report]:format:($formats)"
		'*--report=[write a report to a file, and print a summary]:report:_files'
		'--show-values[show what was found, and the names of kernels]'
		'(-v --verbose)'{-v,--verbose}'[list every finding]'
		'--color=[when to use colour]:when:(auto always never)'
	)
	;|
scrub | check | compare | list | extract)
	specs+=(
		'--assume-stopped[go on though the writer may be running]'
		'(-q --quiet)'{-q,--quiet}'[show no progress, and only what does not pass]'
		'(-j --jobs)'{-j+,--jobs=}'[threads]:number: '
		'--memory-limit=[hold threads back to stay below this size]:size: '
		'--max-bundle-size=[bytes in a code file, stored or decompressed]:size: '
		'--max-entries=[entries in a bundle or static archive]:number: '
		'--max-nesting=[levels of code inside code]:number: '
		'--max-sections=[sections or segments in an ELF file]:number: '
		'--max-members=[files and folders in a capture]:number: '
		'--max-unpacked-size=[bytes in an unpacked tar or zip]:size: '
		'--max-manifest-size=[bytes in a manifest]:size: '
		'--max-match-steps=[steps for one pattern match]:number: '
		'*:input:_files'
	)
	;;
esac

shift words
((CURRENT--))
_arguments -s -S $specs '(-h --help)'{-h,--help}'[show the options]'
