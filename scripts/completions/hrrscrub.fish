# fish completion for hrrscrub

function __hrrscrub_runs
    set -l words (commandline -opc)
    set -q words[2]; and contains -- $words[2] $argv
end

# Offers each kind after those that the word already lists.
function __hrrscrub_kinds
    set -l done (commandline -ct | string replace -r -- '^--[a-z]+=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$done"{debug-info,compiler-id,command-line,hardware-id,ipc-handle,source-path} \
        "$done"{event-path,other-path,leftover,foreign-file,build-id,unreadable} "$done"$argv
end

set -l first complete -c hrrscrub -n 'test (count (commandline -opc)) = 1' -f
$first -a scrub -d 'Write a clean copy, or clean captures where they lie'
$first -a check -d 'Say what is in there, and change nothing'
$first -a list -d 'Show the code in a capture, per process'
$first -a compare -d 'Prove that only permitted bytes differ'
$first -l version -d 'Show the versions'
complete -c hrrscrub -s h -l help -d 'Show help'

set -l scrub complete -c hrrscrub -n '__hrrscrub_runs scrub'
$scrub -s o -l output -r -d 'A new folder, tar or zip, or - for stdout'
$scrub -l in-place -d 'Replace each input'
$scrub -l output-dir -x -a '(__fish_complete_directories)' -d 'Mirror the inputs below a folder'
$scrub -l base -x -a '(__fish_complete_directories)' -d 'The folder that --output-dir mirrors'
$scrub -l archive-format -x -a 'tar tar.gz tar.zst tar.xz tar.bz2 zip' -d 'The kind of archive for -o'
$scrub -l sign-key -r -d 'Sign the result with this HRR private key'
$scrub -s n -l dry-run -d 'Report what would happen, and write nothing'

set -l batch complete -c hrrscrub -n '__hrrscrub_runs scrub check'
$batch -s r -l recursive -d 'Find the captures and tarballs below a folder'
$batch -l files-from -r -d 'Read inputs from a file, one per line'
$batch -s 0 -l null -d 'The names in that file end in NUL'
$batch -l format -x -a sarif -d 'The format of the report'

complete -c hrrscrub -n '__hrrscrub_runs list' -l match -r -d 'Find the origin of each image among these files'

set -l all complete -c hrrscrub -n '__hrrscrub_runs scrub check list compare'
$all -l assume-stopped -d 'Go on though the writer may be running'
$all -l keep -x -a '(__hrrscrub_kinds code-in-buffer match unknown-version)' -d 'Leave and accept these kinds'
$all -l remove -x -a '(__hrrscrub_kinds)' -d 'Turn on a removal that is off by default'
$all -l deny -x -d 'Fail on a hit of this PCRE2 pattern'
$all -l redact -x -d 'Mask each hit where that is safe, else fail'
$all -l buffers -x -a 'auto skip scan' -d 'Whether to search buffers'
$all -l policy -r -d 'Read the policy from a JSON file'
$all -l format -x -a 'text json' -d 'The format of the report'
$all -l report -r -d 'Write the report to a file, and print a summary'
$all -l show-values -d 'Show what was found, and the names of kernels'
$all -s v -l verbose -d 'List every finding'
$all -s q -l quiet -d 'Show no progress, and only what does not pass'
$all -l color -x -a 'auto always never' -d 'When to use colour'
$all -s j -l jobs -x -d Threads
$all -l memory-limit -x -d 'Hold threads back to stay below this size'
$all -l max-bundle-size -x -d 'Bytes in a code file, stored or decompressed'
$all -l max-entries -x -d 'Entries in a bundle or static archive'
$all -l max-nesting -x -d 'Levels of code inside code'
$all -l max-sections -x -d 'Sections or segments in an ELF file'
$all -l max-members -x -d 'Files and folders in a capture'
$all -l max-unpacked-size -x -d 'Bytes in an unpacked tar or zip'
$all -l max-manifest-size -x -d 'Bytes in a manifest'
$all -l max-match-steps -x -d 'Steps for one pattern match'
