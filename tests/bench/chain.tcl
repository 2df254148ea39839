# For OpenSees: a chain of equal storeys under a steady ground acceleration of 1, by Newmark's method
# with one factorisation. Prints the ns that a step takes, and then the roof's displacement.
lassign $argv storeys mass stiffness by_mass by_stiffness period steps

model basic -ndm 1 -ndf 1
node 0 0
fix 0 1
uniaxialMaterial Elastic 1 $stiffness
for {set i 1} {$i <= $storeys} {incr i} {
    node $i 0 -mass $mass
    element zeroLength $i [expr {$i - 1}] $i -mat 1 -dir 1 -doRayleigh 1
}
rayleigh $by_mass 0 $by_stiffness 0
timeSeries Constant 1
pattern UniformExcitation 1 1 -accel 1

constraints Plain
numberer Plain
system ProfileSPD
algorithm Linear -factorOnce
integrator Newmark 0.5 0.25
analysis Transient

analyze 1 $period
set start [clock microseconds]
analyze [expr {$steps - 1}] $period
set taken [expr {[clock microseconds] - $start}]
puts "result [expr {1000.0 * $taken / ($steps - 1)}] [nodeDisp $storeys 1]"
