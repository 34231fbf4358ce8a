"""Internal. Draws a state with MuJoCo, from meshes and textures that are made in code."""
