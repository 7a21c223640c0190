# Limits CPU time and not wall time, or a busy machine would kill mutants.
ulimit -c 0
ulimit -S -t 5
node --no-warnings judge.mjs
status=$?
if [ $status -gt 128 ] && [ "$(kill -l $status)" = XCPU ]; then echo "verdict: timed out"; fi
exit $status
