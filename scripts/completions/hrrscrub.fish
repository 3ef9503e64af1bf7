# fish completion for hrrscrub

function __hrrscrub_runs
    set -l words (commandline -opc)
    set -q words[2]; and contains -- $words[2] $argv
end

# Offers each kind after those that the word already lists.
function __hrrscrub_kinds
    set -l done (commandline -ct | string replace -r -- '^--[a-z]+=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$done"{debug-info,compiler-id,command-line,hardware-id,ipc-handle,source-path} \
        "$done"{event-path,other-path,leftover,foreign-file,match,build-id,unreadable} \
        "$done"{unknown-section,buffer,unused} "$done"$argv
end

set -l first complete -c hrrscrub -n 'test (count (commandline -opc)) = 1' -f
$first -a scrub -d 'Write a clean copy, or clean captures where they lie'
$first -a check -d 'Say what is in there, and change nothing'
$first -a list -d 'Show the code, kernels, strings, buffers or processes'
$first -a compare -d 'Prove that only permitted bytes differ'
$first -a translate -d 'Turn the aliases in a text back into names'
$first -a extract -d 'Write out one code object'
$first -l version -d 'Show the versions'
complete -c hrrscrub -s h -l help -d 'Show help'

set -l scrub complete -c hrrscrub -n '__hrrscrub_runs scrub'
$scrub -s o -l output -r -d 'A new folder or archive, or - for stdout'
$scrub -l in-place -d 'Replace each input'
$scrub -l output-dir -x -a '(__fish_complete_directories)' -d 'Mirror the inputs below a folder'
$scrub -l base -x -a '(__fish_complete_directories)' -d 'The folder that --output-dir mirrors'
$scrub -l archive-format -x -a 'tar tar.gz tar.zst tar.xz tar.bz2 tar.lz4 zip 7z' -d 'The kind of archive for -o'
$scrub -l sign-key -r -d 'Sign the result with this HRR private key'
$scrub -s n -l dry-run -d 'Report what would happen, and write nothing'

set -l batch complete -c hrrscrub -n '__hrrscrub_runs scrub check'
$batch -s r -l recursive -d 'Find the inputs below a folder'
$batch -l files-from -r -d 'Read inputs from a file, one per line'
$batch -s 0 -l null -d 'The names in that file end in NUL'
$batch -l format -x -a 'sarif html' -d 'The format of the report'
$batch -l write-accept -r -d 'Add acceptances for the findings to this policy'
$batch -l reason -x -d 'Why --write-accept accepts them'
$batch -l digest -d 'Report the SHA-256 of what is read and written'

complete -c hrrscrub -n '__hrrscrub_runs check' -l trusted-key -r -d 'Verify the signature with this HRR public key'

set -l list complete -c hrrscrub -n '__hrrscrub_runs list'
$list -l kernels -d 'Show the kernels'
$list -l strings -d 'Show the readable text'
$list -l buffers -d 'Show the buffers'
$list -l processes -d 'Show how each process ended'
$list -l except -r -d 'Hide code that is also among these files'
$list -l match -r -d 'Find the origin of each image among these files'

set -l translate complete -c hrrscrub -n '__hrrscrub_runs translate'
$translate -l map -r -d 'The private map of aliases'
$translate -l outgoing -d 'Turn names into aliases, and mask paths'

set -l extract complete -c hrrscrub -n '__hrrscrub_runs extract'
$extract -s o -l output -r -d 'The file to write'
$extract -l kernel -x -d 'The code object that defines this kernel'
$extract -l file -x -d 'The code object in this stored file'
$extract -l target -x -d 'The one for this GPU'

set -l judging complete -c hrrscrub -n '__hrrscrub_runs scrub check compare'
$judging -l buffers -x -a 'auto skip scan' -d 'Whether to search buffers'
$judging -l keep-buffers-below -x -d 'With --remove buffer, keep smaller inputs'
$judging -l process -x -d 'Keep only this process'
$judging -l until -x -d 'Keep the records up to this sequence number'
$judging -l rename -x -d 'Give aliases to the names that this pattern hits'
$judging -l map -r -d 'The private map of aliases'

set -l reporting complete -c hrrscrub -n '__hrrscrub_runs scrub check list compare'
$reporting -l keep -x -a '(__hrrscrub_kinds code-in-buffer unknown-version name)' -d 'Leave and accept these kinds'
$reporting -l remove -x -a '(__hrrscrub_kinds)' -d 'Turn on a removal that is off by default'
$reporting -l accept -x -a '(__hrrscrub_kinds code-in-buffer unknown-version name)' -d 'Remove what can be, and accept the rest'
$reporting -l deny -x -d 'Fail on a hit of this PCRE2 pattern'
$reporting -l redact -x -d 'Mask each hit where that is safe, else fail'
$reporting -l policy -r -d 'Read the policy from a file'
$reporting -l format -x -a 'text json' -d 'The format of the report'
$reporting -l report -r -d 'Write a report to a file, and print a summary'
$reporting -l show-values -d 'Show what was found, and the names of kernels'
$reporting -s v -l verbose -d 'List every finding'
$reporting -l color -x -a 'auto always never' -d 'When to use colour'

set -l reading complete -c hrrscrub -n '__hrrscrub_runs scrub check list compare extract'
$reading -l assume-stopped -d 'Go on though the writer may be running'
$reading -s q -l quiet -d 'Show no progress, and only what does not pass'
$reading -s j -l jobs -x -d Threads
$reading -l memory-limit -x -d 'Hold threads back to stay below this size'
$reading -l max-bundle-size -x -d 'Bytes in a code file, stored or decompressed'
$reading -l max-entries -x -d 'Entries in a bundle or static archive'
$reading -l max-nesting -x -d 'Levels of code inside code'
$reading -l max-sections -x -d 'Sections or segments in an ELF file'
$reading -l max-members -x -d 'Files and folders in a capture'
$reading -l max-unpacked-size -x -d 'Bytes in an unpacked tar or zip'
$reading -l max-manifest-size -x -d 'Bytes in a manifest'
$reading -l max-match-steps -x -d 'Steps for one pattern match'
