#!/bin/sh
# Runs the pleiad command as a user would. Usage: cli.sh [COMMAND]; the default is ./pleiad.
set -u
command=$(realpath "${1:-./pleiad}") || exit 1
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit 1
failures=0

pleiad() { timeout 60 "$command" "$@"; }

fail() {
    echo "FAIL: $*"
    sed 's/^/    /' err
    failures=$((failures + 1))
}

# given TEXT: the next commands' standard input, with printf's escapes.
given() { printf '%b' "$1" >in; }

# prints VALUES ARGUMENT...: succeeds, and prints the values one a line.
prints() {
    expected=$1
    shift
    pleiad "$@" <in >out 2>err || fail "pleiad $*: exit $?"
    got=$(paste -s -d '|' out)
    [ "$got" = "$(echo "$expected" | tr ' ' '|')" ] || fail "pleiad $*: $got, not $expected"
}

# near VALUES ARGUMENT...: the same, to five decimals.
near() {
    expected=$1
    shift
    pleiad "$@" <in >out 2>err || fail "pleiad $*: exit $?"
    got=$(LC_ALL=C awk '{ printf "%s%g", (NR > 1 ? " " : ""), sprintf("%.5f", $1) }' out)
    [ "$got" = "$expected" ] || fail "pleiad $*: $got, not $expected"
}

# said TEXT: the last command's standard error holds the text.
said() { grep -q -F -e "$1" err || fail "expected the message \"$1\""; }

# refuses STATUS TEXT ARGUMENT...: exits with the status and the message, and prints nothing.
refuses() {
    expected=$1 message=$2
    shift 2
    pleiad "$@" <in >out 2>err
    status=$?
    if [ "$status" != "$expected" ] || [ -s out ]; then fail "pleiad $*: exit $status"; fi
    said "$message"
}

given ''
pleiad --help 2>err | grep -q '^Examples:' || fail --help
refuses 2 'trace needs -- and a program' trace -o folder --
refuses 2 'trace needs -- before the program "true"' trace true
refuses 2 '-o takes a folder' trace -o '' -- true
refuses 2 'trace has no option --on' trace --on cpu -- true
[ ! -e folder ] || fail 'no folder after a wrong command line'
pleiad --version 2>err | grep -q '^pleiad [0-9]*\.[0-9]*\.[0-9]*$' || fail --version
pleiad info 2>err | grep -q '^device [0-9]*: CPU' || fail info
prints '' sort -
prints 0 reduce sum -

# Sorting
given '3\nnan\n-0.0\n0.1\n-inf\n1e22\n'
prints '-inf -0.0 0.1 3 1e+22 nan' sort -
[ ! -s err ] || fail 'a quiet run wrote to standard error'
prints 'nan 1e+22 3 0.1 -0.0 -inf' sort --descending --on cpu --type=f32 -
given '5\n9007199254740993\n3\n2\n1\n'
prints '5 2 3 9007199254740993 1' sort - --range 1:4
prints '5 9007199254740993 1 2 3' sort - --range 2:
refuses 1 '0:6' sort - --range 0:6
refuses 1 'line 2' sort - --type f64
given '3 1 2\n'
prints '1 2 3' sort -
given 'Survey\n\nsite;depth\nN;2,5\nS;NA\nO;-1\n'
prints '-1 2.5' sort - --column depth
said 'preamble up to line 2'
said 'skipped 1 empty or NA cell'
refuses 1 'no column "width"' sort - --column width

# Tables with two readings
given 'Title\n\nland;2019\nA;1,250\nB;2,500\n'
refuses 1 'line 3: "land;2019" may be a header or data; give --header or --no-header' sort - --column 1
refuses 1 "--decimal-mark '.' or ','" sort - --column 1 --header --skip-lines 2
prints '1.25 2.5' sort - --column 1 --header --skip-lines 2 --decimal-mark ,
prints '1250 2019 2500' sort - --column 1 --no-header --skip-lines 2 --decimal-mark .
given '2,5\n1,05\n'
refuses 1 "--separator ',' or --separator none" reduce sum -
prints 13 reduce sum - --separator ,
prints 3.55 reduce sum - --separator none
given '1\t\t2\n3\t\t4\n'
prints '4 nan 6' reduce sum - --separator tab --by columns
said 'read 2 empty or NA cells as NaN'
printf 'x\n2\n1\n' | gzip >in
prints '1 2' sort -

# Reductions
given '1 2 3\n4 5 2147483647\n'
prints 2147483662 reduce sum - --type i32
prints '6 2147483656' reduce sum - --by rows
prints '1 2 3' reduce min - --by columns
prints 2147483656 reduce max - --by columns --then sum --type i32
prints 10 reduce product - --column 1
refuses 1 '2 x 3' sort -
given '1\n2\n'
prints '1 2' reduce sum - --by rows
prints 3 reduce sum - --by columns
given '%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 -3\n1 2 -2\n1 2 1\n'
prints '-1 -inf' reduce max - --by rows
prints 0 reduce max - --with-zeros

# Integers are right or fail, even if a partial result does not fit.
given '9223372036854775807 1\n1 2\n-1 3\n'
prints '9223372036854775807 6' reduce sum - --by columns
refuses 1 'the sum, about 9.22337e+18, does not fit in i64' reduce sum -
refuses 1 'the sum of row 0' reduce sum - --by rows
refuses 1 'does not fit' reduce sum - --by columns --then sum
refuses 1 'does not fit' reduce max - --by columns --then product
given '-4294967296\n2147483648\n'
prints -9223372036854775808 reduce product -
given '4294967296\n4294967296\n'
refuses 1 'the product' reduce product -
seq 21 >in
refuses 1 'the product' reduce product - --type i32
{ seq 400 && echo 0; } >in
prints 0 reduce product -
given '%%MatrixMarket matrix coordinate integer general\n2 3 2\n2 1 4294967296\n2 2 4294967296\n'
refuses 1 'the product of row 1' reduce product - --by rows
prints '0 0' reduce product - --by rows --with-zeros

# Eigenvalues
given '%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 -5\n2 1 2\n2 2 -5\n'
near '-7 -3' eig -
given '-5 2\n-5 nan\n'
near '-7 -3' eig - --type f32
near -3 eig - --index 1:2
near -7 eig - --between -inf:-5 --tol 1e-9
near '' eig - --between 0:
refuses 1 '2 eigenvalues' eig - --index 0:3
given '-5 2\n2 -5\n'
refuses 1 'may be a 2 x 2 matrix' eig -
{
    printf '%s\n' '%%MatrixMarket matrix coordinate real general' '1 1 5' '1 1 16777216'
    printf '1 1 %s\n' 1 1 1 1
} >in
prints 1.677722e+07 eig - --type f32
given '2\n1 -5 2\n2 -5 0\n'
near '-7 -3' eig -
given '5 3 0\n3 5 4\n0 4 5.5\n'
refuses 1 'two columns' eig - --column 0
given '6 3 0\n3 6 4\n0 4 6\n'
near '1 6 11' eig -
# magnitudes VALUES FILE: the file has these, but for their signs, in rows that end in |.
magnitudes() {
    got=$(LC_ALL=C awk -F '[, \t]+' '{ for (i = 1; i <= NF; i++)
        printf "%g%s", sprintf("%.5f", $i < 0 ? -$i : $i + 0), i < NF ? " " : "|" }' "$2")
    [ "$got" = "$1" ] || fail "$2 has $got, not $1"
}
near 6 eig - --between 2:7 --vectors v.txt
magnitudes '0.8|0|0.6|' v.txt
given '5 0 2\n0 4 0\n2.0000000000000004 0 5\n'
near '3 4 7' eig -
near '4 7' eig - --between 3.5: --vectors v.txt
magnitudes '0 0.70711|1 0|0 0.70711|' v.txt
near 3 eig - --index 0:1 --type f32
refuses 1 'v.txt is given for two results' eig - --vectors ./v.txt -o v.txt
refuses 1 '--vectors in would replace it' eig - --vectors in
given '%%MatrixMarket matrix coordinate integer symmetric\n3 3 1\n3 1 2\n'
near '-2 0 2' eig -
given '5 0 2\n0 4 0\n2.001 0 5\n'
refuses 1 'row 0, column 2 (from 0) differs' eig -
given '6 3 0\n2 6 4\n0 4 6\n'
refuses 1 'not symmetric' eig -
given '1 1\nnan 1\n1 0\n'
refuses 1 NaN eig -

# Linear systems and singular values
printf '0 2\n4 0\n' >a.txt
given '6\n2\n'
near '0.5 3' solve a.txt -
given '6 2\n2 8\n'
pleiad solve a.txt - -o x.txt <in 2>err || fail solve
magnitudes '0.5 2|3 1|' x.txt
refuses 1 'would replace it' solve a.txt - -o a.txt
refuses 1 'would replace it' solve - a.txt -o a.txt
printf 'height\n1\n3\n4\n' >b.csv
given 'one,x\n1,0\n1,1\n1,2\n'
near '1.16667 1.5' solve - b.csv
refuses 1 'it has 3 rows, but a.txt has 2' solve - a.txt
given '1 2\n2 4\n3 6\n'
refuses 1 singular solve - b.csv
given '1 2 3\n4 5 6\n'
refuses 1 'more unknowns than equations' solve - a.txt
given '1 2\nnan 4\n'
refuses 1 'NaN or an infinity in row 1, column 0' solve - a.txt
given 'name,mass\nIo,2\n'
refuses 1 'is not a number' svd -
! grep -q -e --column err || fail 'svd offers an option that it lacks'
refuses 2 'needs two files' solve a.txt
refuses 2 'only one of A and B' solve - -
given '0 3 0\n4 0 0\n'
near '4 3' svd -
near '4 3' svd - --u u.txt --vt vt.txt
magnitudes '0 1|1 0|' u.txt
magnitudes '1 0 0|0 1 0|' vt.txt
refuses 1 'given for two results' svd - --u new.txt --vt ./new.txt
refuses 2 '--u takes a file name' svd - --u -
given '%%MatrixMarket matrix coordinate complex general\n2 2 1\n1 1 1 2\n'
refuses 1 'real numbers' svd -

# Fourier transforms, tensors, and unsigned and complex numbers
# cells CELLS ARGUMENT...: prints these cells, in rows that end in |, to five decimals.
cells() {
    expected=$1
    shift
    pleiad "$@" <in >out 2>err || fail "pleiad $*: exit $?"
    got=$(LC_ALL=C awk '{ for (i = 1; i <= NF; i++)
        printf "%g%s", sprintf("%.5f", $i) + 0, (i < NF ? " " : "|") }' out | sed 's/-0\([ |]\)/0\1/g')
    [ "$got" = "$expected" ] || fail "pleiad $*: $got, not $expected"
}
given '1\n2\n3\n4\n'
cells '10 0|-2 2|-2 0|-2 -2|' fft -
cells '10 0|-2 2|-2 0|' fft - --half --type f32
prints '' fft - --half -o half.npy
near '1 2 3 4' fft half.npy --inverse --half --length 4
refuses 1 '4 or 5 numbers; give one as --length' fft half.npy --inverse --half
refuses 1 'these are complex' fft half.npy --half
refuses 1 'no order' sort half.npy
refuses 1 'no order' reduce max half.npy
cells '6 2|' reduce sum half.npy
refuses 1 '--axes has 1' fft - --axes 1
given 't,x\n0,1\n1,NA\n'
pleiad fft - --column x <in 2>err | grep -c nan | grep -qx 2 || fail 'fft skipped a missing cell'
said NaN
given '1 2\n3 5\n'
cells '4 0 7 0|-2 0 -3 0|' fft - --axes 0
prints '' fft - -o all.mtx
cells '1 0 2 0|3 0 5 0|' fft all.mtx --inverse
printf '\223NUMPY\1\0=\0%s\n\1\2\3\4\5\6\7\377' \
    "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 2, 2)}" >cube.npy
prints 283 reduce sum cube.npy
prints '14 269' reduce sum cube.npy --axes 0,2
cells '2 4|6 255|' reduce max cube.npy --axes 2
prints 4 reduce max cube.npy --axes 1,2 --then min
prints '' fft cube.npy --axes 2 -o spectra.npy
cells '283 0|-251 0|' reduce sum spectra.npy --axes 0,1
refuses 1 'give --axes' reduce sum cube.npy --by rows
refuses 1 'only a .npy file holds' fft cube.npy
refuses 1 '3 dimensions' sort cube.npy
refuses 1 '3 dimensions' eig cube.npy
given '18446744073709551615\n1\n'
prints '1 18446744073709551615' sort - --type u64
refuses 1 'does not fit in u64' reduce sum - --type u64
refuses 2 '--axes takes' fft absent --axes 0,0
refuses 2 '--length needs' fft absent --length 4
refuses 2 exclude reduce sum absent --by rows --axes 0

# Output
given '2\n1.5\n'
for name in a.npy a.mtx a.csv; do
    prints '' sort - -o $name
    prints '' sort $name --descending -o $name
    prints '2 1.5' sort $name --range 0:0
done
# keeps TEXT ARGUMENT...: will not write over t.csv, which holds the text and is also the input.
keeps() {
    given "$1"
    shift
    cat in >t.csv
    refuses 1 'would replace it' "$@"
    cmp -s in t.csv || fail "pleiad $*: the input has changed"
}
: >t.csv && ln t.csv hard.csv && ln -s t.csv soft.csv
for name in t.csv ./t.csv hard.csv soft.csv; do
    keeps 'name,mass\nearth,5.97\n' sort t.csv --column mass -o $name
done
keeps 'mass\n2\n1\n' sort t.csv -o t.csv
keeps '2 # kg\n1\n' sort t.csv -o t.csv
keeps '2\n1\n\nSource: a survey\n' sort t.csv -o t.csv
keeps '9\n2\n1\n' sort t.csv --skip-lines 1 -o t.csv
keeps '0.123456789012\n' sort t.csv --type f32 -o t.csv
keeps '%%MatrixMarket matrix array real general\n% by Ann\n1 1\n5\n' sort t.csv -o t.csv
keeps '2\n1\n' reduce sum t.csv -o t.csv
keeps '2 1\n3 0\n' eig t.csv -o t.csv
refuses 1 'would replace it' eig - -o in
given 'x\n1\ny\n'
refuses 1 'standard input: line 3' sort - -o a.csv
prints 3.5 reduce sum a.csv
refuses 1 absent/a.npy sort a.csv -o absent/a.npy
refuses 1 absent.npy sort absent.npy
for arguments in 'sort a.csv' --version; do
    # shellcheck disable=SC2086
    pleiad $arguments >/dev/full 2>err
    [ $? = 1 ] || fail "pleiad $arguments to a full device"
    said 'standard output'
done
pleiad sort a.csv >&- 2>err
[ $? = 1 ] || fail 'a closed standard output'

# The command line and the environment
refuses 2 command
refuses 2 shuffle shuffle absent
refuses 2 average reduce average absent
refuses 2 'needs a file' sort
refuses 2 'one too many' sort absent absent
refuses 2 '--by' sort absent --by rows
refuses 2 '--then needs --by' reduce sum absent --then max
refuses 2 '5:2' sort absent --range 5:2
refuses 2 '--range needs' sort absent --range
refuses 2 twice sort absent --on cpu --on cpu
refuses 2 'gpu:0' sort absent --on gpu:0
refuses 2 a.xlsx sort absent -o a.xlsx
refuses 2 exclude sort absent --header --no-header
refuses 2 '--skip-lines takes' sort absent --skip-lines -1
refuses 2 '--separator takes' sort absent --separator 5
refuses 2 '--decimal-mark takes' sort absent --decimal-mark ';'
refuses 2 i32 eig absent --type i32
refuses 2 '--tol' eig absent --tol -1
refuses 2 exclude eig absent --index 0:1 --between 0:1
refuses 1 GPU sort a.csv --on gpu:99
# One task of a launcher's, or a batch script that has several to start, is an ordinary process.
export SLURM_NTASKS=3 SLURM_PROCID=0
prints 3.5 reduce sum a.csv
export SLURM_STEP_NUM_TASKS=3 PLEIAD_CLUSTER=0
prints 3.5 reduce sum a.csv
export PLEIAD_TILE_BYTES=many
refuses 1 PLEIAD_TILE_BYTES sort a.csv

echo "$failures failed"
[ $failures = 0 ]
