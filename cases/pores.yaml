# The tortuosity of a porous sample: how much more it hinders diffusion than straight pores of the same volume
# would. The run prints it, and summary.json has it under "effective".
#
# These pores are made of a few waves. For a scan with one label for each cell, give the grid its cells, and:
#   --set 'materials.rock.where={file: scan.tif, label: 0}'
constants:
  level: 0.5 # Raise it for narrower pores.
grid:
  cells: [96, 96, 96]
physics:
  diffusivity: 1
materials:
  rock:
    where: sin(19*x + 7*z)*cos(23*y) + sin(17*y - 11*x)*cos(29*z) + sin(21*z + 13*y)*cos(31*x) < level
    void: true
boundaries:
  default: insulated
  z_min: {value: 1}
  z_max: {value: 0}
time:
  scheme: steady
  tolerance: 1e-6
