# Prints the environment that a set-up command made, as an archive.
if [ -d node_modules ]; then
    # Links to the repository's own packages are relative, and would break once the folder has moved.
    find node_modules -maxdepth 2 -type l | while read -r link; do
        target=$(readlink -f "$link") || continue
        case $target in
        /work/node_modules/*) ;;
        /work | /work/*) ln -sfn "$target" "$link" ;;
        esac
    done
    mv node_modules /env/
fi
if [ -d "$HOME/.cache/go-build" ]; then
    # Go must be able to write this one.
    rm -f "$HOME/.cache/go-build/trim.txt"
    mv "$HOME/.cache/go-build" /env/
fi
tar -cf - --hard-dereference -C /env .
