<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
<mime-type type="application/x-rendscope"><comment>Rendscope workspace</comment><glob pattern="*.rendscope"/></mime-type>
<mime-type type="model/step"><comment>STEP part</comment><glob pattern="*.step"/><glob pattern="*.stp"/><glob pattern="*.p21"/></mime-type>
<mime-type type="model/x-brep"><comment>OpenCASCADE part</comment><glob pattern="*.brep"/><glob pattern="*.brp"/></mime-type>
</mime-info>
